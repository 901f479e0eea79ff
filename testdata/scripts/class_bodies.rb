# Loops and blocks that run while a class is being defined.
STEP = 100

module Crc
  STEP = 3
  POLYNOMIAL = 0xa001

  def self.shift(crc) = crc & 1 == 1 ? (crc >> 1) ^ POLYNOMIAL : crc >> 1

  TABLE = Array.new(256) do |crc|
    8.times { crc = shift(crc) }
    crc
  end

  class Wave
    @samples = []
    @@total = 0
    i = 0
    while i < 500
      @samples << (i * STEP) % 17
      @@total += TABLE[i & 255]
      i += 1
    end
    # The loop above saw another STEP than the compiler did. That must not cost the next its native code.
    STEP = 5
    500.times { |n| @@total += n * STEP }
    p @samples.inject(:+), @@total, i

    class << self
      sum = 0
      500.times { |n| sum += n * STEP }
      define_method(:sum) { sum }
    end
  end
end
p Crc::TABLE.last, Crc::Wave.sum

# An error keeps its backtrace, and the default visibility outlasts a region.
class Guarded
  private

  sum = 0
  begin
    300.times { |n| sum += 1000 / (250 - n) }
  rescue ZeroDivisionError => e
    p sum, e.backtrace.map { |line| line.split("/").last }
  end
  readers = (1..300).map { |n| -> { n + sum } }
  p readers.last.call

  def hidden = :seen
end
p((Guarded.new.hidden rescue :private))

# The same body runs for two classes, which have different constants.
[2, 7].each do |factor|
  Object.__send__(:remove_const, :Twice) if Object.const_defined?(:Twice)
  $factor = factor
  class Twice
    FACTOR = $factor
    sum = i = 0
    sum += (i += 1) * FACTOR while i < 500
    p sum
  end
end

# A block that outlives its class body.
class Events
  WEIGHTS = [1, 2, 3]
  HANDLER = lambda do |count|
    sum = 0
    count.times { |n| sum += WEIGHTS[n % 3] }
    sum
  end
end
p Events::HANDLER.call(400), Events::HANDLER.call(500)
