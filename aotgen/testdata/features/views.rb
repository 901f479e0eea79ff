# A substring that is only compared is not made.
class F
  #: (String) -> bool
  def f(text) = text[1, 2] == "on"
end
