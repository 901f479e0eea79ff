def t; p yield; rescue => e; p e.class, e.message; end
odd = Object.new
def odd.to_s = "odd"
[0, 1, -1, 65, 255, -256, 123_456, -123_456, 0x3fffffff, 2.5, "12", nil].each do |i|
  %i[decimal radixes flagged too_few malformed].each { |name| t { Formats.__send__(name, i) } }
  t { Formats.mixed(i, "k") }
end
[0, 65, 127, 233, "a"].each { |i| t { Formats.character(i) } }
[0.0, 1.5, -2.25, 1e30, 7, Float::INFINITY, Float::NAN, "1", nil].each { |f| t { Formats.floats(f) } }
values = ["", "ab", "é€", "a long one, not embedded anywhere", "\xff", :a, :"é", 12, -3, 1.5, nil, odd, [1]]
values << "\xff".b if "".respond_to?(:b)
values.each { |v| t { Formats.values(v) }; t { Formats.cut(v) }; t { Formats.mixed(1, v) } }
formats = [nil, "<%4d>", "<%4x>", "%s", Class.new(String).new("<%4d>"), :"<%4d>", 3]
formats << "<%4d>".b if "".respond_to?(:b)
formats.each { |own| [5, -5, 2.5].each { |i| t { Formats.from_caller(own, i) } } }
2.times do
  values.each { |v| t { Formats.from_constant(-3, v) } }
  Formats::CLOCK << "%%"
end
