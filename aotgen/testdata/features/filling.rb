# The block of Array.new is inlined, also where the VM would call it from C.
class F
  #: (Integer) -> Array[Integer]
  def f(n) = Array.new(n) { |i| i }
end
