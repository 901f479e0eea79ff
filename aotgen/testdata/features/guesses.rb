# Nothing is known of the receiver, so the name of the method chooses the classes to test for.
class F
  def f(x) = x.empty?
end
