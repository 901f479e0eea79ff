class Shape
  SIDES = 4
  def corners = SIDES
end

module Survey
  @runs = 0

  def self.total(shape, n)
    sum = 0
    n.times { sum += shape.corners }
    sum
  end

  def self.twice(n) = (n & 7) + (n & 3) + n * 2
end
