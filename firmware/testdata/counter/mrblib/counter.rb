module Counter
  def self.squares(n)
    total = 0
    n.times { |i| total += i * i }
    total
  end

  def self.vowels(text)
    count = 0
    text.each_byte { |byte| count += 1 if byte == 97 || byte == 101 || byte == 105 || byte == 111 || byte == 117 }
    count
  end

  def self.collatz(n)
    steps = 0
    until n == 1
      n = n % 2 == 0 ? n / 2 : 3 * n + 1
      steps += 1
    end
    steps
  end

  # Each of these uses up any heap.
  def self.hoard_strings(log)
    kept = []
    kept << "item #{kept.size} " * 8 while true
  ensure
    kept = nil
    log[0] = :ensured # takes no memory
  end

  def self.hoard_arrays
    head = nil
    head = [head, 1] while true
  end

  def self.grow_string
    text = ""
    text << "0123456789abcdef" while true
  end
end
