# A small method is inlined.
class F
  #: (Integer) -> Integer
  def f(n) = twice(n) + 1

  def twice(n) = n + n
end
