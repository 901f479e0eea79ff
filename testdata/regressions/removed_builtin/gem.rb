module RemovedBuiltin
  #: (String) -> Integer
  def self.first_byte(text) = text.getbyte(0) + 1
end
