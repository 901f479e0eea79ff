class KeptInnerBlock
  #: (Array[Array[Integer]]) { (Integer) -> Integer } -> Integer
  def self.outer(lists)
    seen = 0
    @calls = 1
    lists.each { |list| list.each { |x| seen += x } }
    yield seen
  end

  #: (Array[Array[Integer]]) -> Integer
  def self.total(lists)
    outer(lists) { |x| x + 1 }
  end
end
