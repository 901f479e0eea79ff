module Views
  def self.slices(s, a, b) = [s[a, b], s[a..b], s[a...b], s[a..], s.byteslice(a, b), s.byteslice(a..b), s[a, b]&.size, s[a, b] == "b", s[a..b]&.slice(1, 2)]
  def self.trims(s) = [s.strip, s.lstrip, s.rstrip, s.chomp, s.downcase, s.upcase, s.strip.size, s.strip.downcase == "ab", s.upcase.strip, s[1..]&.strip, s.strip.empty?, s.to_i, s.strip.to_i]
  def self.splits(s, t, n) = [s.split, s.split(t), s.split(t, n), s.split(s[1, 1] || "x")]
  def self.mutated(s)
    v = s[0, 3]
    w = s.strip
    s.setbyte(0, 65) unless s.empty?
    s << v
    s << s[1, 40].to_s
    [v, w, s, w + v, "<#{s[0, 2]}>"]
  end
  def self.last(s)
    found = nil
    i = 0
    while i < s.size
      found = s[i, 2] if s[i, 1] == "b"
      i += 1
    end
    found
  end
end
