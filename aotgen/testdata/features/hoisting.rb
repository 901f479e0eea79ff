# A variable that every round reads is read before the loop.
class F
  #: (Integer) -> Integer
  def f(n)
    n -= @step while n > 0
    n
  end

  def reset = @step = 2
end
