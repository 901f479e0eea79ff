module KeywordsAsHash
  def self.take(options) = options
  def self.give = take(k: 1)
end
