def outcome
  yield
rescue => e
  [e.class, e.message, e.backtrace]
end

class OrderedElementsText < String
  def <(other) = !super
end

ranks = [3, 1, 2].map { |n| OrderedElementsRank.new(n) }
lists = [
  [3, 1.5, 2], %w[pear apple fig], %i[pear apple fig], ranks, [],
  %w[pear apple].map { |text| OrderedElementsText.new(text) },
  ["pear", 1], [1, "pear"], [:pear, "fig"], ranks + [1], [nil, 1], [[1], [0]]
]
subject = OrderedElements.new
lists.each do |values|
  %i[least greatest both last_in_order].each do |name|
    p Array.new(40) { outcome { subject.__send__(name, values) } }.last
  end
end
