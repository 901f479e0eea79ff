def show
  p yield
rescue Exception => e
  p e.class
end
class Ghostly
  def respond_to_missing?(name, _) = name == :size
  def to_s = "ghostly"
end
idioms = Idioms.new
[-1, 0, 1, 2, 5, 6, 999_999, 2.5, nil].each do |n|
  %i[all ranged returns].each { |name| show { idioms.__send__(name, n) } }
  %i[enumerated indexed with_index jumps leaves rescues].each { |name| show { idioms.__send__(name, n) } } unless n == 999_999
  ["s", 1, :y, 2.5, nil, true, Ghostly.new].each { |a| show { idioms.shown(a, n) } }
end
["s", 1, nil, idioms, Ghostly.new].each { |x| [:size, :ghost, :hidden, "size"].each { |name| show { idioms.asks(x, name) } } }
show { idioms.made }
