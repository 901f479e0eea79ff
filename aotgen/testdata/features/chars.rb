# A character that is only compared is not made.
class F
  #: (String) -> bool
  def f(text) = text[0] == "x"
end
