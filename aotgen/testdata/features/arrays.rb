# An Array that is only taken apart is not made.
class F
  #: (Integer) -> Integer
  def f(n)
    pair = [n, 1]
    pair[0] + pair[1]
  end
end
