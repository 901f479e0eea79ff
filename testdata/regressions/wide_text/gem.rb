# Native code reads only the part of a String that the VM does, whatever is known of the rest.
module WideText
  #: (String, Array[Integer]) -> Array[untyped]
  def self.characters(text, order) = order.map { |i| text[i] }

  #: (String, Array[Integer]) -> Array[untyped]
  def self.slices(text, order) = order.map { |i| [text[i, 0], text[i, 2], text[i, 99], text[i, -1]] }

  #: (String, Array[Integer]) -> Array[untyped]
  def self.ranges(text, order) = order.map { |i| [text[i..-2], text[1...i], text[i]] }

  #: (String, String, Array[Integer]) -> Array[untyped]
  def self.indexes(text, pattern, order) = order.map { |i| text.index(pattern, i) }

  #: (String, String) -> Array[untyped]
  def self.searches(text, pattern)
    [text.index(pattern), text.include?(pattern), text.start_with?(pattern), text.end_with?(pattern), text.split(pattern, -1)]
  end

  #: (String, String) -> Array[untyped]
  def self.grown(text, more)
    seen = [text.size, text[-1]]
    text << more
    seen << text[-1] << text[-2, 2] << text.size
  end

  #: (String) -> Integer
  def self.backspace(text)
    count = 0
    count += 1 while text.chop!
    count
  end
end
