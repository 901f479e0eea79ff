# Each method lets go of one large object before it makes another.
class Dropped
  #: (Integer) -> Integer
  def local(n)
    a = Array.new(n, 0)
    @kept = [a.size, n]
    size = a.size
    a = nil
    Array.new(n, 1).size + size
  end

  #: (Integer) -> Integer
  def each_round(n)
    sum = 0
    3.times do
      sum += rooted(n)
    end
    sum
  end

  #: (Integer) -> Integer
  def before_a_loop(n)
    size = rooted(n)
    list = []
    n.times { |i| list << i }
    size + list.size
  end

  #: (Integer) -> Integer
  def in_a_callee(n) = deep(n, 3) + Array.new(n, 1).size

  #: (Integer) -> Integer
  def after_an_earlier_call(n)
    a, b, c, d, e, f = [], [], [], [], [], []
    size = Array.new(n, 1).size
    @kept = [a, b, c, d, e, f]
    size
  end

  #: (Integer, Integer) -> Integer
  def deep(n, depth) = depth == 0 ? rooted(n) : deep(n, depth - 1) + rooted(n)

  #: (Integer) -> Integer
  def given_to_a_builtin(n)
    a = Array.new(n, 0)
    size = a.first(2).size + a.values_at(0).size
    a = nil
    size + Array.new(n, 1).size
  end

  #: (Integer) -> Integer
  def scratch(n)
    size = 0
    2.times { size += scratch_size(n) }
    size + Array.new(n, 1).size
  end

  #: (Integer) -> Integer
  def indexed(n)
    text = "é" * (n * 4)
    count = text[3] == "é" ? 1 : 0
    text = nil
    count + Array.new(n, 1).size
  end

  #: (Array[Integer], Integer) -> Integer
  def argument(list, n)
    size = list.size
    list = nil
    size + Array.new(n, 1).size
  end

  #: (Array[Integer], ?Integer, *untyped) -> Integer
  def bound_argument(list, n = 40_000, *rest)
    size = list.size + rest.size
    list = nil
    size + Array.new(n, 1).size
  end

  #: (untyped, Integer, Integer) -> Integer
  def handed_on(list, n, depth)
    list = nil
    depth == 0 ? 0 : handed_on(Array.new(n, 1), n, depth - 1) + 1
  end

  #: (Integer) -> Integer
  def after_a_checkpoint(n)
    a = Array.new(n, 0)
    @kept = n
    size = a.size
    a = nil
    size + Array.new(n, 1).size
  end

  #: (Integer) -> Integer
  def after_coming_back(n)
    a = Array.new(n, 0)
    size = a.size + (a.object_id == 0 ? 1 : 0)
    a = nil
    i = 0
    size += Array.new(n, i += 1).size while i < 1
    size
  end

  #: (Integer) -> Integer
  def scratch_size(n)
    text = ""
    n.times { text << "abcd" }
    text.bytesize
  end

  #: (Integer) -> Integer
  def rooted(n)
    a = Array.new(n, 0)
    @kept = [n]
    a.size
  end
end
