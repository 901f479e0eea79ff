# An object that does not escape is not made.
class F
  attr_accessor :size

  #: (Integer) -> Integer
  def f(n)
    other = F.new
    other.size = n
    other.size + 1
  end
end
