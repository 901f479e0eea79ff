# The C for a Range that exists used a macro that is private to range.c.
module RangeArgument
  def self.parts(list, range) = [range.begin, range.end, range.exclude_end?, list[range]]
end
