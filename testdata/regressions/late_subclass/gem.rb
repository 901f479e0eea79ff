module LateSubclass
  class Base
    include Comparable

    def initialize = @count = 10
    def step = 1
    def <=>(other) = 0

    def warm
      i = sum = 0
      sum += (i += 1) while i < @count
      sum
    end

    def total
      i = sum = 0
      while i < @count
        sum += step
        i += 1
      end
      sum
    end

    def inside
      i = sum = 0
      while i < @count
        sum += 1 if between?(1, 2)
        i += 1
      end
      sum
    end
  end
end
