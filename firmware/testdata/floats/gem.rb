# Each method gives another result if the C compiler takes one liberty with Floats.
module Floats
  #: (Array[Float]) -> Float
  def self.compensated(numbers)
    sum = lost = 0.0
    numbers.each do |number|
      step = number - lost
      total = sum + step
      lost = (total - sum) - step
      sum = total
    end
    sum
  end

  #: (Float) -> Float
  def self.nearest(x) = (x + 6755399441055744.0) - 6755399441055744.0

  #: (Float) -> Float
  def self.third(x) = x / 3.0

  #: (Float) -> Float
  def self.tenth(x) = x * 0.1

  #: (Float) -> Float
  def self.plus_zero(x) = x + 0.0

  #: (Float) -> Float
  def self.less_itself(x) = x - x

  #: (Float, Float) -> Array[bool]
  def self.order(x, y) = [x < y, !(x >= y), x == y, x.nan?]

  #: (Float, Float, Float) -> Float
  def self.multiply_add(x, y, z) = x * y + z
end
