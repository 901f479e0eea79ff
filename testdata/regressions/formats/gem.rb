module Formats
  def self.decimal(i) = [format("%d", i), format("<%5d|%-5d|%05d>", i, i, i), "%i%%" % i, "é%3u" % [i]]
  def self.radixes(i) = format("%x %02X %4o %08b %-4x|", i, i, i, i, i)
  def self.flagged(i) = sprintf("%+d % d %#x %.3d %-05d %B %+x", i, i, i, i, i, i, i)
  def self.character(i) = format("%c|%3c", i, i)
  def self.floats(f) = format("%f %.2f %8.3e %-10g| %+08.1f", f, f, f, f, f)
  def self.values(v) = format("%s|%6s|%-6s|", v, v, v) + "!"
  def self.cut(v) = "%.2s %05s" % [v, v]
  def self.mixed(i, s) = "%s=%d %s %s" % [s, i, :sym, i, "unused"]
  CLOCK = "%02d:%03d %s"
  def self.from_constant(i, v) = [format(CLOCK, i, i, v), CLOCK % [i, 7, v]]
  def self.from_caller(own, i) = format(own || "<%4d>", i)
  def self.too_few(i) = format("%d %d", i)
  def self.malformed(i) = format("%d %y", i, i)
end
