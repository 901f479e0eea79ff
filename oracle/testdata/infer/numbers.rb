class Vec
  attr_reader :x, :y

  def initialize(x, y) #=> x: Integer | Float
    @x = x
    @y = y
  end

  ZERO = Vec.new(0, 0)

  def -(other) #=> other: Vec
    Vec.new(x - other.x, y - other.y)
  end

  def length
    Math.sqrt(x * x + y * y)
  end
end

class Counter
  def initialize(count) #=> count: Integer
    @count = count
  end

  FIRST = Counter.new(0)

  def tick
    @count += 1
  end
end

class Numbers
  def total(xs)
    sum = 0
    xs.each { |x| sum += x } #=> x: Integer | Float
    sum
  end

  def above?(reading) #=> reading: Integer | Float
    reading > 30
  end

  def middle(xs, low, high) #=> low: Integer; high: Integer
    xs.fetch(0) + "abc".getbyte((low + high) / 2)
  end

  def masked(a, b) #=> a: Integer; b: Integer
    (a * b) & 0xff
  end

  def squares(n) #=> n: Integer
    i = 0
    i += 1 while i < n
    i
  end

  def nearest(x) #=> x: Integer | Float
    (x + 1).round
  end

  def scale(level, k) #=> level: Integer | Float; k: Integer | Float
    level * k + 1
  end

  def larger(a, b) #=> a: Integer | Float | String; b: Integer | Float | String
    a > b ? a : b
  end

  def distance(from, to) #=> to: Vec
    (to - from).length
  end
end
