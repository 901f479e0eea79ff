module Joins
  def self.totals(pairs) = pairs.map { |left, right| left + right }

  def self.orders(list)
    count = 0
    list.permutation { |order| count += order.first * order.size }
    count
  end
end
