p Structs.count(3)
if Object.const_defined?(:Struct)
  try = lambda do |&block|
    p block.call
  rescue => e
    p [e.class, e.message]
  end
  point = Structs::Point
  try.call { Structs.walk(50) }
  try.call { [Structs.one(1), Structs.one(1) == point.new(1), Structs.one(1).to_a] }
  try.call { Structs.one({ x: 3 }) }
  try.call { Structs.too_many }
  try.call { kept = (1..2000).map { |i| Structs.wide(i) }; GC.start; [kept.first, kept.last.dup] }
  try.call { [Structs.named, Structs.checked] }
  try.call { Structs.write(point.new(1, 2)) }
  try.call { Structs.write(point.new(1, 2).freeze) }
  try.call { Structs.read(Class.new(point) { def x; :own; end }.new(1, 2)) }
  try.call { Structs.read(Struct.new(:y, :x).new(1, 2)) }
  point.alias_method :x, :y
  try.call { [Structs.read(point.new(1, 2)), Structs.walk(3)] }
  point.define_method(:initialize) { |a, b = 7| super(b, a) }
  try.call { Structs.one(1) }
end
