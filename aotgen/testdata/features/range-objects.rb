# A Range that is only asked about is not made.
class F
  #: (Integer) -> bool
  def f(n) = (1..9).include?(n)
end
