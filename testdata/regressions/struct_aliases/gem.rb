class StructAliases
  if Object.const_defined?(:Struct)
    Point = Struct.new(:x, :y)

    class Distance < Struct.new(:length)
      def length = super.abs
    end
  end

  def self.make(a) = Point.new(a)
  def self.read(a) = Point.new(a, 2).x
  def self.distances(n) = Array.new(n) { |i| Distance.new(-i).length }
end

module StructAliasesWitness
  def self.next_of(n) = n + 1
end
