def show
  p yield
rescue => error
  p error.class, error.backtrace
end

class Row < Array
end

LISTS = [[], [1], [1, 2], [:a, "b", nil], [true, false], [1 << 29], [[1], 2], [0.5], [1.0], Array.new(20, 3)]
# mruby 3.1 goes by their addresses.
HASHES_STRUCTS = TupleKeys::Point.new(1, 2).hash == TupleKeys::Point.new(1, 2).hash

def try_all
  [0, 5, 15, 16, 23, 24, 47].each do |size|
    table = Hash.new(size == 5 ? 0 : nil)
    size.times { |i| table[i % 4 == 0 ? i : [i, i]] = i }
    show { TupleKeys.look(table, LISTS) }
    show { TupleKeys.store(table, LISTS.first(6)) }
    show { TupleKeys.churn(table, 150) }
    show { TupleKeys.points(table, 30) } if HASHES_STRUCTS
    show { TupleKeys.store(table, LISTS) }
    # The VM finds what native code has stored, and the other way round.
    p table.size, table.keys.map { |key| table[key] }, TupleKeys.look(table, LISTS)
  end
  show { TupleKeys.places(40) }
  show { TupleKeys.pairs([1, [2, 3], [], nil], [[4], 5, 6, 7, 8]) } if [].respond_to?(:zip)
  show { TupleKeys.pairs([1, 2], [3]) } if [].respond_to?(:zip)
end

try_all

# A key that has changed is only found again once the Hash has grown.
changed = {}
TupleKeys.store(changed, (0...20).map { |i| [i] })
changed.keys[3][0] = 99
p TupleKeys.look(changed, [[3], [99]])
TupleKeys.store(changed, (20...60).map { |i| [i] })
p TupleKeys.look(changed, [[3], [99]])

big = (1 << 32 rescue 1)
show { TupleKeys.look({ Row[1, 2] => :row, big => :big }, LISTS) }
show { TupleKeys.store({}.freeze, LISTS) }
show { TupleKeys.look(Hash.new { |_, key| key.size }, LISTS) }
show { TupleKeys.grouped(%w[a bb c dd e]) }
show { TupleKeys.grouped(%w[a bb ccc]) }

# Hashing a key takes frames too. On mruby 3.1 a call from C has a lower limit than others.
begin
  TupleKeys.dive((0...20).inject({}) { |table, i| table[i] = i; table }, 0)
rescue SystemStackError
  p $deepest if MRUBY_RELEASE_NO >= 30400
end

$calls = 0
class Symbol
  def hash = ($calls += 1; 7)
end
def (TupleKeys::Point).members = ($calls += 1; [:y, :x])
class TupleKeys::Place
  def hash = ($calls += 1; 1)
end
class Enumerator
  def next = ($calls += 1)
end
try_all
p $calls
