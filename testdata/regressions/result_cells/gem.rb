module ResultCells
  def self.inner(n, list)
    return inner(n - 1, list) if n > 100
    [n, list[0], list[1]]
  end
  def self.outer(n, list)
    return outer(n - 1, list) if n > 1000
    a, b, c = inner(n, list)
    [a, a + 1, b]
  end
  def self.top(n, list)
    a, b, c = outer(n, list)
    "#{a} #{b} #{c}"
  end
end
