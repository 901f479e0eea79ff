# A splat in a call of new.
class Point
  attr_reader :x, :y, :z

  def initialize(x, y, z)
    @x, @y, @z = x, y, z
  end

  def dot(other) = x * other.x + y * other.y + z * other.z

  def self.shade(rows, n)
    light = Point.new(1, 2, 3)
    sum = 0
    n.times { rows.each { |row| sum = (sum + Point.new(1, *row).dot(light)) & 0xffff } }
    sum
  end
end
