class Scanner
  #: (String) -> void
  def initialize(text)
    @text = text
    @at = 0
  end

  def word
    start = @at
    @at += 1 until [" ", ",", nil].include?(@text[@at])
    raise ArgumentError, "no word at #{@at}" if start == @at
    @text[start...@at]
  end
end
