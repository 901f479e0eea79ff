# Integers whose range is known, at each edge of 32 bits. On a 32-bit machine native code keeps those that fit in one word.
module ShortEdges
  #: (Integer, Integer) -> Array[Integer]
  def self.sums(a, b)
    x = a & 0x7fffffff
    y = b & 0x7fffffff
    [x + y, x + 1, x - y, -1 - x, -2 - x, (x >> 1) + (y >> 1), (x >> 1) + (y >> 1) + 2]
  end

  #: (Integer, Integer) -> Array[Integer]
  def self.products(a, b)
    x = a & 0x7fffffff
    [x * (b & 0x7fffffff), (a & 0xffff) * (b & 0x7fff), (a & 0xffff) * (b & 0xffff), x * -1, (-1 - x) * -1]
  end

  #: (Integer, Integer) -> Array[Integer]
  def self.bits(a, b)
    x = a & 0xffff
    [x << 15, x << 16, (x << 15) | (b & 0x7fff), (a & 0x7fffffff) ^ (b & 0x7fffffff), (a & 0x7fffffff) >> (b & 15)]
  end

  #: (Integer, Integer) -> Array[Integer]
  def self.quotients(a, b)
    divisor = (b & 0x3fffffff) + 1
    [(a & 0x7fffffff) / divisor, (a & 0x7fffffff) % divisor, a % divisor, (-1 - (a & 0x7fffffff)) / divisor]
  end

  # A counter goes past each edge.
  #: (Integer, Integer) -> Integer
  def self.count(a, b)
    n = a & 0x7fffffff
    (b & 7).times { n += 1 }
    n
  end

  #: (Integer, Integer) -> Integer
  def self.mix(a, b)
    h = a & 0xffff
    i = 0
    while i < 40
      h = (h * 32_771 + (b & 0xff) + i) % 1_073_741_789
      i += 1
    end
    h
  end

  # A byte fits, but the nil past the end does not.
  #: (String) -> Array[Integer?]
  def self.last_bytes(text)
    last = 0
    seen = []
    i = 0
    while i <= text.bytesize
      seen << last
      last = text.getbyte(i)
      i += 1
    end
    seen << last
  end
end
