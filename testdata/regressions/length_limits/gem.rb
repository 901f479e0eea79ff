module LengthLimits
  def self.filled(n)
    Array.new(n, 0).size
  rescue ArgumentError => e
    e.message
  end

  def self.pushed(n)
    list = []
    list << list.size while list.size < n
    list.size
  rescue ArgumentError => e
    [e.message, list.size]
  end

  def self.appended(n)
    text = "".dup
    text << "0123456789" while text.bytesize < n
    text.bytesize
  rescue ArgumentError => e
    [e.message, text.bytesize]
  end

  def self.pieces(text)
    [text.split.size, text.split(",").size, text.split(",", -1).size, text.split("").size]
  rescue ArgumentError => e
    e.message
  end

  def self.unprotected(n)
    list = []
    n.times { |i| list << i }
    list.size
  end
end
