# A literal that is only compared is not made.
class F
  #: (String) -> bool
  def f(text) = text == "on"
end
