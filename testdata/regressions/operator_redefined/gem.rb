module OperatorRedefined
  class Contrary
    def ==(other) = false
  end

  #: (Integer, Integer) -> untyped
  def self.area(width, height) = [width * height, width == width]

  #: (Float, Integer) -> untyped
  def self.is_over(level, limit) = level > limit

  #: (String, String) -> untyped
  def self.join(left, right) = left + right

  def self.reflexive
    object = Contrary.new
    object == object
  end
end
