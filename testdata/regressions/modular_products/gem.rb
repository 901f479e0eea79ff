module ModularProducts
  def self.masked(a, b, mask) = (a * b) & mask
  def self.stepped(a, b, c, mask) = (c + a * b) & mask
  def self.remainder(a, b, c, m) = (a * b + c) % m

  def self.kept(a, b, log)
    product = a * b
    log << 1
    product % 1000
  end
end
