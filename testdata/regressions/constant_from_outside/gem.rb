class ConstantFromOutside
  LIMIT = 5
  def self.sum(n)
    s = 0
    n.times { |i| s += i }
    s
  end
end

class << ConstantFromOutside
  def capped(n)
    s = 0
    n.times { |i| s += i }
    n > 100 ? LIMIT : s
  end
end

def ConstantFromOutside.rescued(n)
  s = 0
  n.times { |i| s += i }
  s + LIMIT
rescue NameError
  -s
end
