# A closure whose variables no longer change is made without a frame.
class F
  #: (Integer) -> Proc
  def f(n) = ->(x) { x + n }
end
