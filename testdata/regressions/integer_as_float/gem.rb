# Word boxing drops a Float's last two bits, also where C code converts an Integer.
module IntegerAsFloat
  def self.order(a, b) = a <=> b
  def self.order_of_one(a) = a <=> a
  def self.sine(a) = Math.sin(a)
end
