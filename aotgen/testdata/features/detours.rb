# A return runs an ensure clause on its way.
class F
  #: (bool) -> Symbol
  def f(flag)
    return :early if flag
    :late
  ensure
    flag = nil
  end
end
