module KeptReturn
  #: (Array[Array[Integer]]) -> Integer
  def self.total(lists)
    sum = 0
    walk(lists) { |x| sum += x }
    sum
  end

  #: (Array[Array[Integer]]) { (Integer) -> void } -> void
  def self.walk(lists)
    lists.each { |list| list.each { |x| return if x == 99; yield 100 + x if x % 3 == 1 } }
  end
end
