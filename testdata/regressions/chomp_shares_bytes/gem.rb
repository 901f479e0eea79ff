class ChompSharesBytes
  #: (Array[String]) -> Array[String]
  def self.chomped(texts) = texts.map { |text| text.chomp }

  #: (Array[String], String) -> Array[String]
  def self.heads(texts, suffix) = texts.map { |text| text[0, 30] + suffix }
end
