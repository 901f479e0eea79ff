# Each public method calls `act` on a device, in one of the places where native code may be when it calls C.
class Calls
  STEP = 3
  NAMES = %w[a b]

  class Base
    def scaled(device, i) = device.act(i) * 2
  end

  class Part < Base
    attr_accessor :count

    def initialize(device = nil, i = 0)
      @count = device ? device.act(i) : 0
    end

    def scaled(device, i) = device.act(i) + super
  end

  attr_accessor :text, :list, :table, :part, :seen

  def initialize
    @text = "tëxt".dup
    @list = [1, 2, 3]
    @table = { a: 1 }
    @part = Part.new
    @seen = []
  end

  def state = [@text, @list, @table, @part&.count, @seen]

  def in_loop(device)
    sum = 0.5
    i = 0
    while i < 7
      sum += device.act(i) * STEP
      i += 1
    end
    sum
  end

  def inlined(device)
    sum = 0
    7.times { |i| sum += twice(device, i) }
    sum
  end

  def in_blocks(device) = (0..2).map { |i| [1, 2].inject(i) { |sum, j| sum + device.act(i * j) } }

  def deep(device) = down(device, 5)

  def through_classes(device) = [@part, Base.new, @part].map { |part| part.scaled(device, 2) }

  def in_initialize(device) = (1..5).map { |i| Part.new(device, i).count }

  def rescuing(device)
    sum = 0
    scale = 1.5
    7.times do |i|
      scale *= 2
      sum += device.act(i)
    rescue StandardError, NoMemoryError => error
      @seen << [i, sum, scale, error.is_a?(NoMemoryError) || error.backtrace]
    end
    sum
  end

  # The handler is in a function that lies far below the call, and is gone for the next one.
  def rescuing_below(device) = [guarded(device, 9), down(device, 2), guarded(device, 1)]

  def ensuring(device)
    i = 0
    i += 1 + device.act(i) while i < 2
    twice(device, i - 1)
  ensure
    @seen << i
  end

  def retrying(device)
    tries = 0
    begin
      tries += 1
      device.act(tries) + device.act(tries + 1)
    rescue StandardError
      retry if tries < 4
    end
  end

  def under_loop(device)
    i = 0
    loop do
      break if (i += 1) > 6
      device.act(i)
    end
    i
  end

  # All that it knows before the call may be wrong after it.
  def holding(device)
    sum = i = 0
    while i < 6
      text = @text
      piece = text[1, 2]
      first = @list[0]
      fresh = [i, "made #{i}", :"symbol #{i}"]
      names = NAMES
      @part.count += 1
      sum += text.size + @list.size + @table.size
      device.act(i)
      sum += @text.size + (@list[2] || 0) + (@table[:a] || 0) + @part.count + STEP
      @text << "é"
      @list << i
      @seen << [text.size, piece, first, fresh, names, NAMES]
      i += 1
    end
    sum
  end

  # Builtins that push frames of their own come between calls from the same place.
  def between_builtins(device)
    (0..5).map do |i|
      copies = [@text.dup, @list.dup, @table.dup, @part.dup.count, @list.join("-"), @list == [1, 2, 3], "#{i / 2.0}"]
      [twice(device, i), copies]
    end
  end

  def sharing(device)
    sum = 0
    @add = ->(n) { sum += n }
    7.times { |i| sum += @add.call(device.act(i)) }
    [sum, @add.call(1)]
  end

  def in_closure(device)
    @act = proc { |i| twice(device, i) + 1 }
    call_kept
  end

  def under_c(device)
    sum = 0
    Awkward.count_to(7) { |i| 2.times { |j| sum += device.act(i + j) } }
    sum
  end

  def breaking(device) = Awkward.count_to(7) { |i| i == 4 ? (break device.act(i + 1)) : device.act(i) }

  def returning(device)
    3.times { |j| Awkward.with(j) { |i| return device.act(i) if i == 2 } }
    :not_reached
  end

  def catching(device)
    sum = 0
    [catch(:inside) { 7.times { |i| sum += device.act(i) } }, sum]
  end

  # The VM calls the reader, and a hook comes back.
  def after_hook(device)
    sum = 0
    7.times do |i|
      sum += FrameReader.peek(1)
      sum += twice(device, i)
    end
    sum
  end

  def interpolating(device)
    shown = Shown.new(device)
    (0..3).map { |i| "#{i} #{shown} #{i}" }
  end

  class Shown
    def initialize(device)
      @device = device
      @calls = 0
    end

    def to_s = @device.act(@calls += 1).to_s
  end

  # These take other arguments.

  def with_own_block(&block) = (0..6).map { |i| Awkward::Yields.new(block).act(i) }

  def arguments(device, list, keywords)
    (0..1).map do |i|
      [device.echo, device.echo(i, a: 1), device.echo(*list), device.echo(i, *list, **keywords), device.echo(**keywords),
       device.echo(keywords), device.last(i, b: 2), device.last(*list.first(1), **keywords), device.echo { i }.last.call,
       device.echo(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13), device.echo(&:succ).last.call(i), device.echo(&nil)]
    end
  end

  def counts(device, list) = (0..1).map { [device.nothing(*list), device.last(1, *list)] }

  def too_many(device) = (0..1).map { |i| device.nothing(i) }

  def frames(first)
    second = first + 1
    3.times { second += first }
    FrameReader.poke(1, FrameReader.peek(3) * 2)
    [first, second, FrameReader.depth]
  end

  private

  def twice(device, i) = device.act(i) + device.act(i + 1)

  def down(device, n) = n == 0 ? 0 : device.act(n) + down(device, n - 1) + across(device, n)

  def across(device, n) = n < 4 ? n : down(device, n - 2)

  def guarded(device, n)
    half = n / 2.0
    n > 1 ? guarded(device, n - 1) : far(device, 9)
  rescue ArgumentError
    half
  end

  def far(device, n) = n == 0 ? down(device, 5) : far(device, n - 1) + 1

  def call_kept = (0..5).map { |i| @act.call(i) }
end
