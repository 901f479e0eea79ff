class OrderedElementsRank
  include Comparable
  attr_reader :n
  def initialize(n) = @n = n
  def <=>(other) = other.is_a?(OrderedElementsRank) ? n <=> other.n : nil
  def inspect = "rank #{n}"
end

class OrderedElements
  def rows(values) = values.each_with_object({}) { |value, rows| rows[rows.size] = value }
  def least(values) = rows(values).min_by(&:last)
  def greatest(values) = rows(values).max_by(&:last)
  def both(values) = rows(values).minmax_by(&:last)
  def last_in_order(values) = rows(values).each_value.max
end
