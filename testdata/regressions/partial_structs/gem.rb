module PartialStructs
  if Object.const_defined?(:Struct)
    Reading = Struct.new(:value, :unit, :at)

    class Celsius < Reading
      def initialize(value) = super(value * 2, :c)
      def double = value * 2
    end

    class Raw < Reading
      def initialize(value)
        self.value = value
      end

      def double = value * 2
    end
  end

  def self.whole(n) = Reading.new(n).value
  def self.celsius(n) = Celsius.new(n).double
  def self.raw(n) = Raw.new(n).double

  def self.completed(n)
    raw = Raw.new(n)
    raw.at = 1
    raw.double
  end

  def self.sum(n) = (1..n).inject(0) { |total, i| total + i }
end
