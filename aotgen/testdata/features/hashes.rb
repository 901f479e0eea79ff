# A Hash of keywords is not made.
class F
  #: (Integer) -> Integer
  def f(n) = scaled(n, by: 3)

  def scaled(n, by: 1) = n * by
end
