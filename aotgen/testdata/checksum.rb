module Checksum
  #: (String) -> Integer
  def self.of(text)
    sum = 0
    text.bytesize.times { |i| sum = (sum * 31 + text.getbyte(i)) & 0xffff }
    sum
  end
end
