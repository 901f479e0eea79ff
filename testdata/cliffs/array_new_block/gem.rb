# A block of Array.new that stores to an existing object, and recurses. On mruby 4.0, C calls it.
class Tree
  def build(depth)
    @count += 1
    return nil if depth == 1
    Array.new(4) { build(depth - 1) }
  end

  def run(n)
    @count = 0
    n.times { build(7) }
    @count
  end
end
