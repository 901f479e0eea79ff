# Guards share one exit while nothing changes.
class F
  #: (Integer, Integer) -> Integer
  def f(a, b) = a * b + a
end
