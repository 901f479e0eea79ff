class Filling
  def squares(n, by) = Array.new(n) { |i| i * i * by }

  def grid(n) = Array.new(n) { |y| Array.new(n) { |x| [x, y, "a"] } }

  def counted(n, by)
    sum = 0
    [Array.new(n) { |i| sum += 10 / (by - i) }, sum]
  rescue ZeroDivisionError
    sum
  end

  def stored(n) = [Array.new(n) { |i| @last = i }, @last]

  def left(n) = Array.new(n) { |i| break :broke if i == 3; return :returned if i == 2 && n == 4; next 7 if i == 1; i }

  def logged(n, log) = Array.new(n) { |i| log << i; log.size }

  def tree(depth, by)
    @made = @made.to_i + 1
    depth == 0 ? [@made * by] : Array.new(2) { tree(depth - 1, by) }
  end

  def rescued(n, by)
    Array.new(n) do |i|
      @last = Array.new(2) { |j| 10 / (by - i - j) }
    rescue ZeroDivisionError
      :rescued
    ensure
      @ended = i
    end
  end

  def in_c(n, text) = Array.new(n) { |i| (@last = i) + Integer(text) }

  def yielded(n) = Array.new(n) { |i| @last = yield(i) }
end
