module RemovedBuiltin
  #: (String) -> Integer
  def self.first_byte(text) = text.getbyte(0) + 1
  def self.next_of(n) = n + 1
end
