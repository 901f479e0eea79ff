# A variable is read once.
class F
  #: (Integer) -> Integer
  def f(n)
    @count = n
    @count + @count
  end
end
