module ObjectKeys
  class Cell
    attr_reader :n

    def initialize(n, log)
      @n = n
      @log = log
    end

    def hash = n % 3

    def eql?(other)
      @log << n
      raise IndexError, "cell #{n}" if n == 13
      other.is_a?(Cell) && n == other.n
    end
  end

  def self.grid(size)
    cells = {}
    size.times { |x| size.times { |y| cells[[x, y]] = x * y } }
    sum = 0
    size.times do |x|
      sum += cells[[x, 1]] + (cells[[x, -1]] || 100)
      sum += 1 if cells.key?([x, 2])
      cells.delete([x, 0])
    end
    [sum, cells.size]
  end

  def self.cells(table, numbers, log)
    numbers.each { |n| table[Cell.new(n, log)] = n }
    numbers.map { |n| table[Cell.new(n + 1, log)] }
  end

  def self.halves(count)
    table = Hash.new { |hash, key| hash[key] = key * 2 }
    count.times { |i| table[i / 2.0] }
    table
  end
end
