class Shape
  SIDES = 4
  def corners = SIDES
end

module Survey
  @runs = 0

  def self.total(shape, n)
    sum = 0
    n.times { sum += shape.corners }
    sum
  end

  def self.twice(n) = (n & 7) + (n & 3) + n * 2
end

class Basket
  TABLE = Array.new(5000, 1)

  def initialize(items)
    @items = items
  end

  def sum
    total = 0
    @items.each { |item| total += item }
    total
  end

  def pairs
    total = 0
    @items.each { |a| @items.each { |b| total += a * b } }
    total
  end

  def triples
    total = 0
    @items.each { |a| @items.each { |b| @items.each { |c| total += a * b * c } } }
    total
  end

  def sum_of_table
    total = 0
    TABLE.each { |item| total += item }
    total
  end

  def fib(n) = n < 2 ? n : fib(n - 1) + fib(n - 2)
end
