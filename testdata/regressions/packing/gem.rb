module Packing
  def self.fixed(s) = s.unpack("CcnvNV")
  def self.signed(s) = s.unpack("s<s>xl<l>")
  def self.native(s) = s.unpack("SsLlS>2")
  def self.many(s) = s.unpack("C14")
  def self.first(s) = [s.unpack1("n"), s.unpack1("x2N"), s.unpack1("cC")]

  def self.header(s)
    kind, size = s.byteslice(1, 3).unpack("Cn")
    kind + size
  end

  def self.starred(s) = [s.unpack("C*"), s.unpack("n*"), s.unpack("Cs<*"), s.unpack1("v*")]
  def self.texts(s) = [s.unpack("a2A3Z*"), s.unpack("H*"), s.unpack1("h3"), s.unpack("m"), s.unpack("na*")]
  def self.floats(s) = [s.unpack("eg"), s.unpack1("G")]
  def self.points(s) = s.unpack("U*")

  def self.integers(a, b) = [[a, b].pack("n*"), [a, b].pack("s<l>"), [a, b].pack("SxL"), [a, b].pack("q>Q<"), [a].pack("C2")]
  def self.point(a) = [a].pack("U")
  def self.numbers(a) = [[a].pack("G"), [a, 1].pack("eC")]
  def self.strings(s) = [[s, 1].pack("a3n"), [s, s].pack("A4Z*"), [s].pack("m0"), [s].pack("m")]
  def self.lists(list) = [list.pack("N*"), list.pack("Cv*"), list.pack("n2"), list.pack("U*")]
end
