# What is found out once for an object must not outlive a change to its variables, or its being frozen.
module Reshaping
  class Counter
    attr_reader :count, :total

    def initialize
      @count = 0
      @total = 0
    end

    def restart
      @count = 1
      @total = 2
    end

    def run(rounds, frozen_at, grown_at)
      rounds.times do |i|
        @count += 1
        lock(3) if i == frozen_at
        grow(3) if i == grown_at
        @total += @count
      end
      [@count, @total]
    end

    # Recursion keeps these two from being inlined.
    def lock(depth) = depth == 0 ? freeze : lock(depth - 1)

    def grow(depth)
      return grow(depth - 1) if depth > 0
      @a = @b = @c = @d = @e = @f = @g = @h = 1
    end
  end

  # It has too many variables for a shape.
  class Wide < Counter
    def initialize
      @i = @j = @k = @l = @m = @n = @o = @p = @q = @r = @s = @t = @u = @v = @w = 5
      super
    end

    def sum = @i + @w + @count + @total
  end

  def self.swap(first, second, rounds)
    rounds.times { first, second = second, first.restart && first }
    [first.count, second.total]
  end
end
