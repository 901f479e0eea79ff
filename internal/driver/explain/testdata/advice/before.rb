# Each method draws one piece of advice. The method of the same name in after.rb has followed it.
module Advice
  SCALE = 3

  class Meter
    include Comparable
    def <=>(other) 0 end
    def to_s() "meter" end
  end

  #: (Array[Integer]) -> Numeric
  def self.wrong_type(values)
    sum = 0
    values.each { |value| sum += value }
    sum
  end

  #: (Integer) -> Integer
  def self.overflow(seed)
    10.times { seed = (seed * 1_000_003 * 1_000_003 * 1_000_003) & 0xffff }
    seed
  rescue RangeError # where the VM has no Bignums
    0
  end

  #: (Array[Integer]) -> Integer
  def self.divisor(values)
    sum = 0
    values.each { |value| sum += 100 / value }
    sum
  end

  #: (Array[Integer]) -> Integer
  def self.domain(places)
    row = [1, 2, 3]
    sum = 0
    places.each { |place| sum += (row.first(place) rescue []).size }
    sum
  end

  #: (Hash[Array[Integer], Integer], untyped) -> Integer
  def self.hash_key(table, key)
    sum = 0
    3.times { sum += table[key] || 0 }
    sum
  end

  #: (Hash[Symbol, Integer]) -> Integer
  def self.default_proc(table)
    sum = 0
    3.times { sum += table[:absent] }
    sum
  end

  #: (Array[Integer]) -> Integer
  def self.raises(values)
    values.count { |value| (value < 0 ? raise(RangeError) : true) rescue false }
  end

  #: (Integer) -> Integer
  def self.call_in_loop(count)
    sum = 0
    count.times { sum += local_variables.size }
    sum
  end

  def self.unknown_receiver(things)
    sum = 0
    things.each { |thing| sum += 1 if thing.between?(thing, thing) }
    sum
  end

  def self.outsider(things)
    sum = 0
    things.each { |thing| sum += thing.weight }
    sum
  end

  #: (Array[Integer]) -> Integer
  def self.some_values(counts)
    counts.count { |count| ([0] * count).size > 1 rescue false }
  end

  def self.interpolated(things)
    things.map { |thing| "<#{thing}>" }
  end

  #: (Integer) { (Integer) -> void } -> void
  def self.yields(count)
    count.times { |i| yield i }
  end

  #: (Array[Integer]) -> Integer
  def self.instruction(values)
    values.count do |value|
      def nothing() end
      value > 0
    end
  end

  #: (Integer) -> Integer
  def self.depth(count)
    count == 0 ? 0 : count + depth(count - 1)
  end

  #: (Integer) -> Integer
  def self.redefinition(count)
    sum = 0
    count.times { sum += SCALE }
    sum
  end

  #: (Array[Array[String]]) -> void
  def self.allocation(rows)
    rows.each { |row| row[0] = "empty" }
  end

  #: (String) -> Integer
  def self.checksum(text)
    text.bytes.inject(0) { |sum, byte| sum ^ byte }
  end
end
