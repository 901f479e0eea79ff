# Blocks that outlive the call that they were given to. `hook` is a Proc of the script's, which stays bytecode.
class Closures
  LIMIT = 4

  class Other
    LIMIT = 40
    def initialize = @count = 700
    def label = :other
  end

  attr_reader :kept, :seen

  def initialize
    @kept = []
    @seen = []
    @count = 0
  end

  def label = :own

  def keep(&block) = (@kept << block).last

  def run(block, *arguments) = block.call(*arguments)

  def run_all(argument) = @kept.map { |block| block.call(argument) }

  def repeat(block) = (0..5).map { |i| block.call(i) }

  def each_below(count)
    i = -1
    yield i while (i += 1) < count
    :ended
  end

  def keep_and_run(argument, &block) = keep(&block).call(argument)

  # ---- each of these takes a device ----

  def counter(device)
    count = 0
    scale = 1.5
    up = -> { count += 1 }
    grow = proc { |by| scale *= by }
    keep { [count, scale] }
    7.times do |i|
      count += device.act(i)
      up.call
      grow.call(2)
      scale += count
    end
    [count, scale]
  end

  def fresh_each_round(device)
    total = 0
    4.times do |i|
      own = i * 2
      keep { |by| total += (own += by + i) }
      own += device.act(i)
    end
    [run_all(1), run_all(2), total]
  end

  def one_for_all_rounds(device)
    i = 0
    while i < 4
      own = i * 2
      keep { |by| own += by + i }
      i += 1
      own += device.act(i)
    end
    [run_all(1), own]
  end

  def nested(device)
    a = 1
    outer = keep do |b|
      middle = lambda do |c|
        ->(d) { a += device.act(d); b += 1; c += 1; [a, b, c, d] }
      end
      middle.call(b)
    end
    repeat(outer.call(10)) + repeat(outer.call(20)) + [a]
  end

  def changing_types(device)
    value = 1
    change = keep { |i| value = [2.5, "text", nil, 7][i % 4] }
    (0..5).map do |i|
      before = value
      change.call(device.act(i))
      value = i if value.nil?
      [before, value]
    end
  end

  def raising(device)
    sum = 0
    add = keep { |i| sum += device.act(i) }
    6.times do |i|
      sum += 100
      add.call(i)
    rescue StandardError => error
      @seen << [sum, error.backtrace]
    ensure
      sum += 1000
    end
    sum
  end

  def breaking(device)
    first = keep_and_run(1) { |i| break device.act(i) + 10 }
    second = keep_and_run(2) { |i| device.act(i) > 1 ? (next :skipped) : :not_skipped }
    third = keep_and_run(2) do |i|
      break device.act(i)
    ensure
      @seen << :ensured
    end
    [first, second, third]
  end

  def orphaned(device)
    block = keep { |i| i == 3 ? (break i) : device.act(i) }
    repeat(block)
  end

  def returning(device)
    repeat(keep { |i| i == 4 ? (return [:returned, device.act(i + 1)]) : device.act(i) })
    :not_reached
  ensure
    @seen << :left
  end

  def in_lambda(device)
    first = ->(i) { i.times { |j| return device.act(j) if j == 2 }; break :broke if i == 1; i }
    second = lambda { |i| repeat(keep { |j| j == i ? (return device.act(j)) : j }) }
    [repeat(first), repeat(second)]
  end

  def yielding(device) = repeat(forwarder { |i| device.act(i) + 1 })

  def recursive(device)
    fibonacci = ->(n) { n < 2 ? device.act(n + 1) : fibonacci.call(n - 1) + fibonacci[n - 2] }
    down = ->(n) { n == 0 ? device.act(2) : 1 + down.(n - 1) }
    [fibonacci.call(6), down.call(70)]
  end

  def sorting(device)
    calls = 0
    order = keep { |a, b| calls += device.act(calls % 6); (b || 0) <=> a }
    [[3, 1, 4, 1, 5].sort(&order), Array.new(4, &keep { |i| calls += device.act(i) }), calls]
  end

  def in_hash(device)
    misses = 0
    table = Hash.new { |hash, key| misses += 1; hash[key] = device.act(key) }
    [(0..7).map { |i| table[i / 2] }, misses]
  end

  # ---- these make closures for the script to try ----

  def forwarder = keep { |i| block_given? ? yield(i) : :no_block }

  def blind_forwarder = keep { |i| yield i }

  def reflective(start)
    hidden = start * 2
    total = start
    proc { |by| 3.times { total += 1 }; [total, label, @count, LIMIT, by] }
  end

  def jumper(kind) = kind == :break ? proc { |i| 2.times { i += 1 }; break i } : proc { |i| 2.times { i += 1 }; return i }

  def with_parameters
    [proc { |a| [a] }, proc { |a, | [a] }, proc { |a, b| [a, b] }, proc { |a, b = 5| [a, b] }, proc { |*a| a }, proc { |a, *b| [a, b] },
     proc { |*a, b| [a, b] }, proc { |a, (b, c)| [a, b, c] }, proc { |a, k: 1| [a, k] }, proc { |**k| k }, proc { |a, &b| [a, b&.call] },
     proc { :none }, proc { |a = 1, b = 2, c| [a, b, c] }, ->(a) { [a] }, ->(a, b = 2) { [a, b] }, ->(*a, k: 0) { [a, k] }]
  end

  def call_in_all_ways(block)
    [attempt { block.call }, attempt { block.call(1) }, attempt { block.call([1, 2]) }, attempt { block.call(1, 2) },
     attempt { block.call([1, [2, 3]], 4) }, attempt { block.call(1, [2, 3], 4) }, attempt { block.call([]) }, attempt { block.call(k: 3) },
     attempt { block.call([1, 2], k: 3) }, attempt { block.call(1, { k: 3 }) }, attempt { block.call(1) { :given } },
     attempt { block.call(*@seen) }, attempt { block.call(*[[1, 2]]) }, attempt { block.call(1, **{}) }]
  end

  def attempt
    yield
  rescue ArgumentError => error
    error.message
  end

  def twins = (0..1).map { keep { 1 } } + [keep { 2 }, @kept.last.dup]

  def endless = (again = ->(n) { again.call(n + 1) + 1 }).call(0)

  def install(owner, name)
    calls = 0
    owner.define_method(name) { |i| 2.times { calls += i }; i == 4 ? (return :early) : [calls, label, LIMIT] }
  end

  def call_installed(receiver) = (0..5).map { |i| receiver.installed(i) }
end
