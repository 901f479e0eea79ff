class Dial
  attr_reader :level

  def initialize(level) = @level = level
  def doubled = Dial.new(@level * 2)
  def plus(other) = Dial.new(@level + other)
  def broken = raise(ArgumentError, "level #{@level}")
  def huge = @level * 0x4000_0000_0000_0000
  def inspect = "Dial(#{@level})"

  private

  def hidden = 1
end

class Forwarders
  attr_reader :steps

  def initialize = @steps = []

  def step(&block)
    @steps << block
    self
  end

  def run(value) = @steps.inject(value) { |v, step| step.call(v) }
  def run_with(value, other) = @steps.map { |step| step.call(value, other) }

  def self.of_symbols = new.step(&:doubled).step(&:level).step(&:abs).step(&:to_s).step(&:size)
  def self.of_name(name) = new.step(&name)
  def self.failing = new.step(&:broken)
  def self.overflowing = new.step(&:huge)
  def self.hiding = new.step(&:hidden)
  def self.adding = new.step(&:plus)

  def square(x) = x * x
  def of_method = Forwarders.new.step(&method(:square))
  def squares(list) = list.map(&method(:square))
end

class PassingOn
  def initialize(target) = @target = target
  def method_missing(name, *args, **keywords, &block) = @target.__send__(name, *args, **keywords, &block)
end

class Behind
  def sum(a, b = 1) = a + b
  def scaled(a, by: 2) = a * by
  def twice = yield + yield
  def self.use(proxy, n) = [proxy.sum(n), proxy.sum(n, 2), proxy.scaled(n), proxy.scaled(n, by: 3), proxy.twice { n }]
end
