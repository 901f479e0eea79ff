def outcome
  yield
rescue => e
  [e.class, e.message, e.backtrace]
end

30.times { |i| result = Heirs.fill(HeirStack.new, i % 5 + 1); p result if i > 26 }
p Heirs.fill(HeirWrapping.new, 3), HeirStack.new.reset(1), HeirStack.new.reset(1).class
p outcome { Heirs.fill(HeirStack.new.freeze, 2) }
p Array.new(30) { |i| Heirs.head_of(HeirPassing.new(2, i)) }.last

keys = [1, :a, "b", 1, [1, 2], 2.5, [1, 2], nil, 1]
30.times { |i| result = Heirs.count(HeirTally.new, keys); p result if i > 28 }
p Heirs.count(HeirTally.new(10), keys), Heirs.count(HeirTally.new { |_, key| key.to_s.size }, keys)
p outcome { Heirs.count(HeirTally.new.freeze, keys) }, outcome { Heirs.count(HeirTally.new { raise "no default" }, keys) }

receivers = [HeirText.new("ab"), HeirWrapping.new(2, 3), HeirStack.new(1, 4), HeirTally.new(5), [6], "c"]
p Array.new(60) { |i| Heirs.first_of(receivers[i % 6]) }.last(6), Array.new(30) { receivers[0].initial }.last

class HeirTally
  def default(_key = nil) = 100
end
class HeirStack
  def size = 0
  def <<(x) = push(x, x)
end
p Heirs.count(HeirTally.new, keys), Heirs.fill(HeirStack.new, 2)
