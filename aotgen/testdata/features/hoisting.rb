# A variable that every round reads is read before the loop, and an object that every round tests is tested there.
class F
  #: (Integer, Array[Array[Integer]]) -> Integer
  def f(n, rows)
    row = rows[0]
    n -= @step + row[0] while n > 0
    n
  end

  def reset = @step = 2
end
