module Detached
  SCALE = 3

  module Mixin
    def tagged(n) = -> { [n, SCALE] }
    def doubled(n) = -> { n * 2 }
  end

  class Maker
    include Mixin
    attr_reader :kept

    def initialize = @kept = []

    def adder(n) = ->(x) { x + n * SCALE }
    def curried = ->(a) { ->(b) { ->(c) { [a, c, @kept.size] } } }
    def applied(a, b) = ->(x) { ->(y) { ->(z) { x * y + z } } }[a][b]

    def counter(n)
      [-> { n += 1 }, -> { n }]
    end

    def factorial
      step = ->(n) { n < 2 ? 1 : n * step.call(n - 1) }
      @kept << step
      step
    end

    def each_kept(list, by)
      sum = 0
      list.each do |x|
        sum += x
        half = x / 2
        @kept << -> { half * by } << proc { |y| [x, y] }
      end
      sum
    end

    def changed_later(n)
      @kept << -> { n }
      n += 1
    end

    def in_loop(n)
      i = 0
      while i < 2
        @kept << -> { n }
        i += 1
      end
      @kept[-1] == @kept[-2]
    end

    def sometimes(n)
      @kept << -> { n } if n > 1
      other = n + 1
      @kept << -> { [n, other] }
      n * other
    end

    def failing(n) = [n].map { |x| -> { raise ArgumentError, "at #{x}" } }.first

    def cycle(n)
      list = [n]
      list << -> { list }
      @kept << list.last
      list
    end

    def walk(node, &block)
      walk(node[1], &block) if node[1]
      yield node[0]
    end

    def walked(n)
      total = 0
      walk([n, [2, [3, nil]]]) { |x| total += x }
      total
    end

    def leaving(n)
      @kept << proc { return n }
      @kept.last.call
      :not_reached
    end

    def sum(n) = (1..n).inject(0) { |total, i| adder(i).call(total) + applied(i, 2).call(1) + counter(i).first.call }
  end
end
