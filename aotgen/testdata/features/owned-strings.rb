# The second + appends to the String that the first has made.
class F
  #: (String) -> String
  def f(text) = text + "," + text
end
