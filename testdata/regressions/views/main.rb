S = ["", " ", "ab", " AB ", "\tab\0", "ab\r\n", "a\r", "\n", "12", "-7", " 12 ", "-", "007", "1_0", "é b ", " Éa,b é", "a,b,,c,,", ",a", "a  b c ", "日本語abc日本語abc日本語abc日本語abc ", "x" * 40 + " b,b ", "\xff b"]
def t; p yield; rescue => e; p e.class; end
S.each { |s| [-50, -2, 0, 1, 2, 3, 50].each { |a| [-50, -1, 0, 1, 2, 30].each { |b| t { Views.slices(s, a, b) } } }
  t { Views.trims(s) }; t { Views.mutated(s.dup) }; t { Views.last(s) }
  [" ", "", ",", "b", "é", ",,"].each { |x| [-1, 0, 1, 2, 3].each { |n| t { Views.splits(s, x, n) } } } }
