def t; p yield; rescue => e; p e.class, e.message; end
["", "a", "abc", "é€", "YWJj\n", "\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b\x0c\x0d\x0e\x0f\x10", "\xfe\x80" * 8, "ab \0" * 5, nil].each do |s|
  %i[fixed signed native many first header starred texts floats points strings].each { |name| t { Packing.__send__(name, s) } }
end
[0, 1, -1, 233, 0xd800, 0x1f600, 0x200000, -0x3fffffff, 1.5, nil].each do |a|
  t { Packing.integers(a, 258) }
  t { Packing.point(a) }
  t { Packing.numbers(a) }
end
[[], [1], [1, 2, 300], [-1, 70_000], [1, "a"], [2.5, 1]].each { |list| t { Packing.lists(list) } }
