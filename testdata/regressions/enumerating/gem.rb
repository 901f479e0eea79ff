module Enumerating
  def self.powers(base)
    Enumerator.new do |yielder|
      power = 1
      loop do
        yielder << power
        power *= base
      end
    end
  end

  def self.pairs(count, log)
    Enumerator.new do |yielder|
      count.times { |i| log << yielder.yield(i, i * i) }
      raise ArgumentError, "ran out" if count == 7
    ensure
      log << :closed
    end
  end

  def self.sum_of_powers(base, count) = powers(base).take(count).inject(:+)
  def self.below(base, limit) = powers(base).each { |power| return power if power > limit }

  def self.walk(count)
    log = []
    [pairs(count, log).map { |a, b| a + b }, pairs(count, log).first(2), pairs(count, log).with_index.to_a, log]
  end

  def self.evens(last, count) = (1..last).lazy.map { |x| x * 3 }.select(&:even?).first(count)
  def self.runs(list) = list.chunk_while { |a, b| a < b }.map(&:size)

  def self.composed(n)
    add = ->(a, b) { a + b }
    (->(x) { x + 1 } >> ->(x) { 100 / x } >> add.curry[n]).call(n)
  end
end
