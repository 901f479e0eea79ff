keys = [nil, true, false, 0, 1, :a, "b", nil, false]
p SpecialKeys.count({}, keys), SpecialKeys.count(Hash.new(10), keys)
[0, 3, 15, 16, 17, 40].each do |size|
  table = {}
  size.times { |i| table[i] = i }
  p SpecialKeys.look(table, keys), SpecialKeys.under_nil(table, 3)
  table.default = :none
  p SpecialKeys.look(table, keys), SpecialKeys.count(table.dup.tap { |copy| copy.default = nil }, keys).to_a.last(5)
  table[nil] = :found
  table.delete(0)
  p SpecialKeys.look(table, keys), SpecialKeys.under_nil(table, 3)
  table.delete(nil)
  p SpecialKeys.look(table, keys)
end
# The search for nil passes many other keys, and places where some were deleted.
[[20, 1], [47, 7], [47, 64], [95, 1], [95, 7], [700, 64]].each do |size, stride|
  table = {}
  size.times { |i| table[i * stride] = i }
  found = [SpecialKeys.under_nil(table, 2)]
  table[nil] = size
  (size / 2).times { |i| found << SpecialKeys.under_nil(table.tap { table.delete(i * stride) }, 1) }
  p found.uniq, SpecialKeys.count(table, [nil, nil])[nil], table.size
end
p SpecialKeys.look(Hash.new { |_, key| key.inspect }, keys)

def nil.eql?(other) = other == :a
p SpecialKeys.look({ a: 1, false => 2 }, keys), SpecialKeys.count({ a: 1 }, keys)
