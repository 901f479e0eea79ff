class Words < String; end
pairs = [[1, 2], [1.5, 2], ["a", "b"], [[1], [2]], [Words.new("c"), "d"], ["e", Words.new("f")]]
20.times { |i| p Joins.totals(pairs.first(4 + i % 3)) }
[["a", 1], [[1], "b"], [nil, 1], [1, "c"]].each do |pair|
  Joins.totals([pair])
rescue => e
  p e.class, e.message
end
8.times { p Joins.orders([1, 2, 3, 4]) }
