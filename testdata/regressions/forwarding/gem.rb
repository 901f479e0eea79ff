module Forwarding
  Point = Struct.new(:x, :y)

  class Base
    def all(*values) = values << :base
    def ends(first, *middle, last) = [first, middle, last]
    def pair(a, b) = a - b
    def paint(x, color: 1, **others) = [x, color, others, block_given?]
    def loose(**options) = options.merge!(seen: true)
    def on_1(x) = x + 1
    def on_2(x) = x + 2
  end

  class Child < Base
    def all(*values) = [super, values]
    def pair(*values) = super

    def ends(first, *middle, last)
      middle = nil if first == 0
      super
    end

    def paint(x, **options) = [super(x, **options), super(x, **options, size: 2), super, options]
    def loose(**options) = [super(**options), options]
    def point(list) = Point.new(*list).to_a
    def spread(list) = [ends(1, *list), pair(*list, 1), pair(9, *list)]
    def joined(a, b) = { 1 => 2, **a, z: 0, **b }
    def by_text(n) = send("on_#{n}", n)
    def held(n) = method(:on_1).call(n)
    def asks = @asks = proc { [1].map { block_given? } }
    def ask = @asks.call
  end
end
