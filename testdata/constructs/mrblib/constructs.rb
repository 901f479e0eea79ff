# One hot integer loop for each construct. Each method takes the number of rounds.
class Constructs
  class Point
    attr_reader :x, :y

    def initialize(x, y)
      @x = x
      @y = y
    end
  end

  class Shape
    def weight(n) = n & 7
  end

  class Square < Shape
    def weight(n) = super(n) + 1
  end

  class Circle < Shape
    def weight(n) = super * 2
  end

  @@total = 0

  def initialize(n)
    @list = []
    @table = {}
    @text = ""
    i = 0
    while i < 100
      @list << i
      @table[i] = i * 3
      @text << (97 + i % 26).chr
      i += 1
    end
    @rounds = n / 100
    @points = @list.map { |k| Point.new(k, 1) }
    @pairs = @list.map { |k| [k, k + 1] }
    @shapes = [Shape.new, Square.new, Circle.new]
  end

  def each(_n)
    sum = 0
    @rounds.times { @list.each { |x| sum += x } }
    sum
  end

  def times(n)
    sum = 0
    n.times { |i| sum += i & 3 }
    sum
  end

  def upto(n)
    sum = 0
    1.upto(n) { |i| sum += i & 3 }
    sum
  end

  def step(n)
    sum = 0
    0.step(2 * n, 2) { |i| sum += i & 7 }
    sum
  end

  def endless(n)
    sum = i = 0
    loop do
      break if (i += 1) > n
      sum += i & 3
    end
    sum
  end

  def map(_n)
    sum = 0
    @rounds.times { sum += @list.map { |x| x * 2 }.size }
    sum
  end

  def select(_n)
    sum = 0
    @rounds.times { sum += @list.select { |x| x & 1 == 0 }.size }
    sum
  end

  def inject(_n)
    sum = 0
    @rounds.times { sum += @list.inject { |a, x| a + x } }
    sum
  end

  def any(_n)
    sum = 0
    @rounds.times { sum += 1 if @list.any? { |x| x > 98 } }
    sum
  end

  def each_with_index(_n)
    sum = 0
    @rounds.times { @list.each_with_index { |x, i| sum += x * i } }
    sum
  end

  def each_char(_n)
    sum = 0
    @rounds.times { @text.each_char { |c| sum += 1 if c == "e" } }
    sum
  end

  def each_byte(_n)
    sum = 0
    @rounds.times { @text.each_byte { |b| sum += b } }
    sum
  end

  def hash_each(_n)
    sum = 0
    @rounds.times { @table.each { |k, v| sum += k + v } }
    sum
  end

  def range_each(n)
    sum = 0
    (0...n).each { |i| sum += i & 3 }
    sum
  end

  def array_new(_n)
    sum = 0
    @rounds.times { sum += Array.new(100) { |i| i * 3 + (i & 1) }.last }
    sum
  end

  def symbol_block(_n)
    sum = 0
    @rounds.times { sum += @points.map(&:x).size }
    sum
  end

  def own_yield(n)
    sum = 0
    count_to(n) { |i| sum += i & 3 }
    sum
  end

  def destructuring(_n)
    sum = 0
    @rounds.times { @pairs.each { |a, b| sum += a * b } }
    sum
  end

  def next_and_break(_n)
    sum = 0
    @rounds.times do
      @list.each do |x|
        next if x & 1 == 0
        break if x > 97
        sum += x
      end
    end
    sum
  end

  def return_from_block(_n)
    sum = 0
    @rounds.times { sum += first_above(97) }
    sum
  end

  def lambda_call(n)
    sum = 0
    add = ->(x) { sum += x & 3 }
    n.times { |i| add.call(i) }
    sum
  end

  def after_closure(n)
    sum = i = 0
    @kept = proc { sum }
    while i < n
      sum += i & 3
      i += 1
    end
    @kept.call
  end

  def in_rescue(n)
    sum = 0
    n.times do |i|
      begin
        sum += 1000 / (i + 1)
      rescue ZeroDivisionError
        sum = 0
      end
    end
    sum
  end

  def in_ensure(n)
    sum = 0
    n.times do |i|
      begin
        sum += i & 3
      ensure
        sum += 1
      end
    end
    sum
  end

  def return_through_ensure(n)
    sum = 0
    n.times { |i| sum += guarded(i) }
    sum
  end

  def after_retry(n)
    tries = 0
    begin
      raise "again" if (tries += 1) < 2
      sum = i = 0
      while i < n
        sum += i & 3
        i += 1
      end
    rescue RuntimeError
      retry
    end
    sum
  end

  def in_handler(n)
    raise "first"
  rescue RuntimeError
    sum = 0
    n.times { |i| sum += i & 3 }
    sum
  end

  def optional(n)
    sum = 0
    n.times { |i| sum += scaled(i) + scaled(i, 3) }
    sum
  end

  def rest_and_post(n)
    sum = 0
    n.times { |i| sum += ends(i, 1, 2, 3) }
    sum
  end

  def keywords(n)
    sum = 0
    n.times { |i| sum += shifted(i, by: 2) + shifted(i) }
    sum
  end

  def block_parameter(n)
    sum = 0
    n.times { |i| sum += apply(i) { |x| x & 3 } }
    sum
  end

  def splat(_n)
    sum = 0
    @rounds.times { @pairs.each { |pair| sum += product(*pair) } }
    sum
  end

  def calls_super(n)
    square = Square.new
    circle = Circle.new
    sum = 0
    n.times { |i| sum += square.weight(i) + circle.weight(i) }
    sum
  end

  def multiple_assignment(n)
    a = 0
    b = 1
    n.times do
      q, r = halves(a + b)
      a, b = b, (q + r + a) & 0xffff
    end
    b
  end

  def interpolation(n)
    sum = 0
    n.times { |i| sum += "#{i & 63}:#{i & 7}".size }
    sum
  end

  def global(n)
    $constructs_total = 0
    n.times { |i| $constructs_total += i & 3 }
    $constructs_total
  end

  def class_variable(n)
    n.times { |i| @@total += i & 3 }
    @@total
  end

  def new_object(n)
    sum = 0
    n.times do |i|
      point = Point.new(i & 3, 2)
      sum += point.x * point.y
    end
    sum
  end

  def few_receivers(n)
    sum = 0
    n.times { |i| sum += @shapes[i % 3].weight(i) }
    sum
  end

  private

  def count_to(n)
    i = 0
    while i < n
      yield i
      i += 1
    end
  end

  def first_above(limit)
    @list.each { |x| return x if x > limit }
    0
  end

  def guarded(i)
    return i & 3
  ensure
    @last = i
  end

  def scaled(x, by = 2) = (x & 3) * by

  def ends(first, *middle, last) = (first & 3) + middle.size + last

  def shifted(x, by: 1) = (x & 3) << by

  def apply(x, &block) = block.call(x)

  def product(a, b) = a * b

  def halves(n) = [n / 2, n % 2]
end
