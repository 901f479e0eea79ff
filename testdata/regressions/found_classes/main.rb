def show
  p yield
rescue Exception => e
  p e.class, e.backtrace.size
end
class Later < FoundClasses
  SIZE = 3
end
class OwnNew
  def self.new(*) = :own
end
class Fussy
  def initialize(*) = raise(ArgumentError)
  def send(*) = :sent
  def tap = :tapped
end
classes = [FoundClasses, FoundClasses::Larger, FoundClasses::Alike, Later, Class.new(FoundClasses::Larger)]
objects = classes.first(4).map(&:new) + classes.first(4).map { |c| c.new.tap { |o| o.instance_eval { @value = 5 } } }
3.times do
  objects.each { |o| show { [o.describe, o.following.class, o.following.value] } }
  [FoundClasses::Alone.new, FoundClasses::Alone.new.extend(Comparable)].each { |o| show { o.kind } }
  show { Class.new(FoundClasses::Alone).new.kind.superclass }
  show { FoundClasses.make(classes, 4).map(&:value) }
  [OwnNew, Fussy, String, Array, FoundClasses::Pair, Integer, Comparable, Later.singleton_class, 3, nil].each do |c|
    show { FoundClasses.make([c], 2) }
  end
  [*classes, OwnNew, Object].each { |c| show { FoundClasses.make_stepped(c).then { |o| o == :own || o.value } } }
  [*classes, nil, String, 3].each { |c| show { FoundClasses.size_of(c) } }
  [7, 2.5, "s", [1], nil, Fussy.allocate].each do |left|
    7.times { |index| show { FoundClasses.apply(left, index, 2) } }
    show { FoundClasses.tapped(left).size }
  end
  show { [FoundClasses.proxied(4), FoundClasses.spread(3), FoundClasses.fibonacci(20)] }
  FoundClasses::Alike.const_set(:SIZE, 9) unless FoundClasses::Alike.constants(false).include?(:SIZE)
end
