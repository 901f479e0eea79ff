# before.rb, with its advice followed.
module Advice
  SCALE = 3
  EMPTY = "empty"

  class Meter
    include Comparable
    def <=>(other) 0 end
    def to_s() "meter" end
  end

  class Parcel
    def weight() 2 end
  end

  #: (Array[Integer | Float]) -> Numeric
  def self.wrong_type(values)
    sum = 0
    values.each { |value| sum += value }
    sum
  end

  #: (Integer) -> Integer
  def self.overflow(seed)
    10.times { seed = (((seed * 1_000_003 & 0xffff) * 1_000_003 & 0xffff) * 1_000_003) & 0xffff }
    seed
  end

  #: (Array[Integer]) -> Integer
  def self.divisor(values)
    sum = 0
    values.each { |value| sum += value == -1 ? -100 : 100 / value }
    sum
  end

  #: (Array[Integer]) -> Integer
  def self.domain(places)
    row = [1, 2, 3]
    sum = 0
    places.each { |place| sum += place < 0 ? 0 : row.first(place).size }
    sum
  end

  #: (Hash[Integer, Integer], untyped) -> Integer
  def self.hash_key(table, key)
    sum = 0
    3.times { sum += table[key] || 0 }
    sum
  end

  #: (Hash[Symbol, Integer]) -> Integer
  def self.default_proc(table)
    sum = 0
    3.times { sum += table[:absent] || 1 }
    sum
  end

  #: (Array[Integer]) -> Integer
  def self.raises(values)
    values.count { |value| value >= 0 }
  end

  NAMES = local_variables #: Array[Symbol]

  #: (Integer) -> Integer
  def self.call_in_loop(count)
    sum = 0
    count.times { sum += NAMES.size }
    sum
  end

  #: (Array[Meter]) -> Integer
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
    counts.count { |count| count >= 0 && ([0] * count).size > 1 }
  end

  #: (Array[Meter]) -> Array[String]
  def self.interpolated(things)
    things.map { |thing| "<#{thing}>" }
  end

  #: (Integer) { (Integer) -> void } -> void
  def self.yields(count)
    count.times { |i| yield i }
  end

  def self.gives_block
    sum = 0
    yields(3) { |i| sum += i }
    sum
  end

  def nothing() end

  #: (Array[Integer]) -> Integer
  def self.instruction(values)
    values.count { |value| value > 0 }
  end

  #: (Integer) -> Integer
  def self.depth(count)
    sum = 0
    1.upto(count) { |i| sum += i }
    sum
  end

  #: (Integer) -> Integer
  def self.redefinition(count)
    sum = 0
    count.times { sum += SCALE }
    sum
  end

  #: (Array[Array[String]]) -> void
  def self.allocation(rows)
    rows.each { |row| row[0] = EMPTY }
  end

  #: (String) -> Integer
  def self.checksum(text)
    sum = 0
    text.bytesize.times { |i| sum ^= text.getbyte(i) }
    sum
  end
end
