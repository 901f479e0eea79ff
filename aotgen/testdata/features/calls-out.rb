# No primitive stands for this C method, so it is called through a target.
class F
  #: (Integer) -> Time
  def f(seconds) = Time.at(seconds + 1)
end
