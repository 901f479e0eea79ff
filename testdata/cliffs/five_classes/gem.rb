# One call site that meets five classes with a common superclass.
class Shape
  def initialize(w) = @w = w
end
class S1 < Shape; def area = @w * 1; end
class S2 < Shape; def area = @w * 2; end
class S3 < Shape; def area = @w * 3; end
class S4 < Shape; def area = @w * 4; end
class S5 < Shape; def area = @w * 5; end
class Scene
  def initialize
    @shapes = []
    40.times { |i| @shapes << S1.new(i) << S2.new(i) << S3.new(i) << S4.new(i) << S5.new(i) }
  end

  def total(n)
    sum = 0
    n.times { @shapes.each { |s| sum += s.area } }
    sum
  end
end
