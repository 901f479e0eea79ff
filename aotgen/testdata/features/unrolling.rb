# A loop over an Array that has not been made is unrolled.
class F
  #: (Integer, Integer) -> Integer
  def f(a, b)
    sum = 0
    [a, b].each { |x| sum += x }
    sum
  end
end
