class Idioms
  SMALL = (1..5)
  OPEN = (1...5)
  def ghost; end
  private def hidden; end
  def all(x) = [1, 2, x].dup.all? { |v| v > 0 }
  def enumerated(n) = n.times.map { |i| i * 2 }
  def indexed(n) = Array.new(n, 1).each_with_index.map { |v, i| v + i }
  def with_index(n) = Array.new(n).map.with_index { |v, i| i == 2 ? v.foo : i }
  def asks(x, name) = [x.respond_to?(name), x.instance_of?(String), x.instance_of?(Idioms)]
  def ranged(i) = [SMALL === i, OPEN.include?(i), (case i when SMALL then 1 else 0 end)]
  def made = [String.new << "a", String.new("b") << "c", Array.new << 1, Hash.new(0)[1]]
  def shown(a, i) = "#{a}:#{i > 2}:#{i}:#{i * 1001}"

  def returns(i)
    return i & 3 if i > 1
    :low
  ensure
    @last = i
  end

  def jumps(n)
    i = sum = 0
    while i < n
      begin
        i += 1
        next if i == 2
        break if i == 4
        sum += i
      ensure
        sum *= 2
      end
    end
    [sum, @last]
  end

  def guarded
    @depth = (@depth || 0) + 1
    yield
  ensure
    @depth -= 1
  end

  def leaves(n)
    found = guarded { n.times { |i| return [i, @depth] if i == 3 }; break :none }
    [found, @depth]
  end

  def rescues(n)
    Integer("x")
  rescue ArgumentError
    sum = 0
    n.times { |i| sum += i }
    sum
  end
end
