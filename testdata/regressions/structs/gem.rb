module Structs
  if Object.const_defined?(:Struct)
    Point = Struct.new(:x, :y) do
      def norm; x * x + y * y; end
      def shift(n); self.x += n; self; end
    end
    Wide = Struct.new(:a, :b, :c, :d, :e)
    class Named < Struct.new(:name, :size)
      def title; "#{name}:#{size}"; end
    end
    class Checked < Struct.new(:n)
      def initialize(n); super(n * 2); end
    end
  end

  def self.walk(n)
    point = Point.new(1, 2)
    n.times { |i| point = Point.new(point.y, point.shift(i).norm % 100) }
    point
  end

  def self.one(v); Point.new(v); end
  def self.too_many; Point.new(1, 2, 3); end
  def self.wide(v); wide = Wide.new(v, "b#{v}", [v]); wide.e = "e#{v}"; wide; end
  def self.named; Named.new("a", 1).title; end
  def self.checked; Checked.new(2).n; end
  def self.read(point); point.x; end
  def self.write(point); point.y = 5; point; end
  def self.count(n); i = 0; i += 1 while i < n; i; end
end
