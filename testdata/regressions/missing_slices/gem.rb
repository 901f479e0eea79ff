# Two substrings that have not been made may both be nil.
module MissingSlices
  def self.equal(text, i) = [text[i] == text[i, 1], text[i, 2] == text[i, 1], text[i, 2] != text[i..]]
end
