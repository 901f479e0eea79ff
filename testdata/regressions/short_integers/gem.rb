module ShortIntegers
  #: (String) -> untyped
  def self.words(text)
    text.unpack("N*")
  rescue RangeError
    :rescued
  end
end
