module ComingBack
  def self.note(log, n)
    log.note(n) if n > 1
    n + 1
  end

  def self.large(log, n)
    total = 0
    total += (n -= 1) * 3 % 7 while n > 5
    log.note(total) if total > 0
    total
  end

  # The VM finishes each callee, and then native code runs the block.
  def self.after_callees(log, n)
    first = note(log, n)
    second = large(log, n)
    sum = 0
    n.times { |i| sum += i * first + second }
    sum
  end

  def self.after_break(log, list)
    found = list.each { |x| log.note(x); break x if x > 1 }
    3.times { |i| found += i }
    found
  rescue NoMethodError
    :none
  end

  def self.holds_lambda(log, n)
    add = ->(x) { n += x }
    n.times { |i| log.note(i) }
    log.note(add.call(2)) if n > 2
    [add.call(1), n]
  end

  def self.dig(table, path) = path.inject(table) { |inner, key| inner && inner[key] }
  def self.sum(range) = range.each { |i| @sum = (@sum || 0) + i } && @sum
  def self.grid(n) = Array.new(n) { Array.new(n, 0) }
  def self.signs(n) = [n.abs, n.positive?, n.between?(-1, 1), (n * 0.5).negative?]
end
