# Classes and methods that are only known at run time: self.class, klass::NAME, klass.new and send of an operator.
class FoundClasses
  SIZE = 1
  OPERATORS = %i[+ - * & < <=> size]

  def self.table = @table ||= { name: name }
  def self.own_size = self::SIZE
  def initialize(start = 0, step: 1) = @value = start * step
  attr_reader :value

  def describe = [self.class.table[:name], self.class::SIZE, self.class.own_size]
  def following = self.class.new(@value + 1)

  class Larger < FoundClasses
    SIZE = 2
  end

  class Alike < FoundClasses; end

  class Alone
    def kind = self.class
  end

  class Proxy
    def initialize(target) = @target = target
    def method_missing(name, *arguments) = @target.__send__(name, *arguments)
  end

  Pair = Struct.new(:left, :right)

  def self.make(classes, *arguments) = classes.map { |c| c.new(*arguments) }
  def self.make_stepped(c) = c.new(2, step: 3)
  def self.size_of(c) = (c || Larger)::SIZE
  def self.apply(left, index, right) = left.send(OPERATORS[index], right)
  def self.tapped(value) = value.tap { |seen| @seen = seen }.then { |seen| [seen, @seen] }
  def self.proxied(n) = Proxy.new([1, 2, n]).then { |proxy| proxy.size + proxy.last }

  def self.spread(n)
    left, right = *Pair.new(n, 2)
    left + right + [*0..n].last
  end

  def self.fibonacci(n) = Hash.new { |memo, k| memo[k] = k < 2 ? k : memo[k - 1] + memo[k - 2] }[n]
end
