class StructAliases
  if Object.const_defined?(:Struct)
    Point = Struct.new(:x, :y)
  end

  def self.make(a) = Point.new(a)
  def self.read(a) = Point.new(a, 2).x
end

module StructAliasesWitness
  def self.next_of(n) = n + 1
end
