# C is called from far down a recursion, whose callers change between the calls. Each backtrace must show them all.
module DeepCallers
  KNOWN = true

  def self.left(depth, path, traces)
    return probe(path, traces) if depth == 0
    right(depth - 1, path * 2, traces)
    probe(path, traces) if path % 3 == 0
    [1].each { left(depth - 1, path * 2 + 1, traces) } if depth < 5 || depth == 9
  end

  def self.right(depth, path, traces)
    return probe(path, traces) if depth == 0
    if path % 4 == 0
      left(depth - 1, path + 1, traces)
    else
      __send__(path % 4 == 2 ? :left : :right, depth - 1, path + 2, traces)
    end
    probe(path, traces)
  end

  # const_get is C without a primitive.
  def self.probe(path, traces)
    traces << path if const_get(traces.size == $failing ? :Missing : :KNOWN)
  end
end
