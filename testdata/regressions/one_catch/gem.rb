class OneCatch
  attr_reader :closed

  def initialize(&check)
    @check = check
    @closed = 0
  end

  # It allocates and calls out so often that its caller catches once for all of it.
  def rows(count)
    rows = []
    count.times do |i|
      row = []
      i.times { |j| row << ["cell #{j}", @check.call(i * j)] }
      rows << row
    end
    rows
  end

  def guarded(count)
    size = count * 2
    rows(count).size + size
  rescue ArgumentError => e
    [size, e.message, e.backtrace]
  ensure
    @closed += 1
  end
end
