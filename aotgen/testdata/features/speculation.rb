# A value is guarded on the way into a join, so that it is unboxed after it.
class F
  #: (Array[Integer], bool) -> Integer
  def f(list, flag) = (flag ? list[0] : 1) * 2
end
