# The VM can give the frame back at the loop's head.
class F
  #: (Integer) -> Integer
  def f(n)
    n -= 2 while n > 0
    n
  end
end
