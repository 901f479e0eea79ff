class Starved
  OK = "ok"
  RESCUED = "rescued"
  attr_reader :depth

  def initialize
    @depth = 0
  end

  def guard
    @depth += 1
    yield
  ensure
    @depth -= 1
  end

  # Its exits have objects to make.
  def spill(sink)
    parts = [1, 2, 3, 4, 5, 6, 7, 8]
    guard { 3.times { |i| sink.call(parts, { a: 1, b: i }, "a String that is too long to be embedded #{i}") } }
  end

  # The methods that rescue have no block, since some VMs allocate while they leave a frame with one.
  def leave(sink)
    token = 42
    spill(sink)
    :ok
  rescue NoMemoryError
    token == 42 ? :rescued : :lost
  end

  # Interpolation calls it from C.
  def to_s
    $sink.call([1, 2, 3, 4, 5, 6, 7, 8], { a: 1 }, 1)
    OK
  rescue NoMemoryError
    RESCUED
  end

  # Most rounds have room, and need no protection.
  def grow(list, text)
    while list.size < 200
      list << 1
      text << "ab"
    end
    :ok
  rescue NoMemoryError
    [0, 2].include?(2 * list.size - text.size) ? :rescued : :torn
  end

  # It allocates so often that its caller catches once for all of it.
  def rows(count, sink)
    rows = []
    while rows.size < count
      row = []
      row << [row.size, 2, 3, 4, sink.call(rows, row, "a String that is too long to be embedded #{row.size}")] while row.size < 4
      rows << row
    end
    rows
  end

  def tabulate(sink)
    token = 42
    @depth += 1
    rows(2, sink).size == 2 ? :ok : :torn
  rescue NoMemoryError
    token == 42 ? :rescued : :lost
  ensure
    @depth -= 1
  end
end
