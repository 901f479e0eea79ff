# On some VMs a large Integer or Float is an object, and equal? tells two of them apart.
class NumberIdentity
  attr_reader :kept

  def self.one?(pair) = pair[0].equal?(pair[1])

  def pair(x)
    y = x + x
    [y, y]
  end

  def stored_and_returned(x) = @kept = x + x

  def apart(x) = [x + x, x + x]

  def across_exit(x)
    y = x + x
    @kept = y
    [].object_id
    y
  end

  def apart_across_exit(x)
    a = x + x
    b = x + x
    [].object_id
    [a, b]
  end

  def through_merge(x, flag)
    y = x + x
    @kept = y
    @flag = flag ? 1 : 2
    y
  end

  def same(x) = x * 0 == 0 ? x : x + x

  def through_call(x)
    y = x + x
    [y, deep(y, 2)]
  end

  def deep(x, depth) = depth == 0 ? x : deep(x, depth - 1)

  def chosen(x, flag)
    y = x + x
    z = flag ? y : x + x + x
    [y, z]
  end

  def round_a_loop(x)
    y = x + x
    list = []
    2.times { list << y }
    list
  end

  def largest(list)
    best = list[0]
    list.each { |x| best = x if x > best }
    best
  end
end

class NumberIdentityOfFloats
  FAR = 1e300

  def least(list)
    best = FAR
    list.each do |x|
      square = x * x
      best = square if square < best
    end
    best
  end

  def pair(x)
    y = x + x
    [y, y]
  end

  def across_exit(x)
    y = x + x
    @kept = y
    [].object_id
    [y, @kept]
  end

  def round_a_loop(x)
    y = x + x
    list = []
    2.times { list << y }
    list
  end

  def through_call(x)
    y = x + x
    [y, deep(y, 2)]
  end

  def deep(x, depth) = depth == 0 ? x : deep(x, depth - 1)
end
