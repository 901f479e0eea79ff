module KeptClosure
  #: (Array[Array[Integer]]) -> Integer
  def self.total(lists)
    sum = 0
    walk(lists) { |x| sum += x }
    sum
  end

  #: (Array[Array[Integer]]) { (Integer) -> void } -> void
  def self.walk(lists)
    base = 100
    i = 0
    while i < lists.size
      lists[i].each { |x| yield base + x if x % 3 == 1 }
      i += 1
    end
  end
end
