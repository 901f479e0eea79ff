# Calls whose callee is only found at run time.
module Sends
  module Loud
    def area(device, i) = super * 10
  end

  module Named
    def name = "named #{super}"
  end

  class Shape
    def area(device, i) = device.act(i) + sides
    def sides = 0
    def name = "shape"
    def to_s = "#{name}/#{sides}"
    def each_side = sides.times { |i| yield i }
    def fit(a, b = a + 1, *rest, scale: 1, **others, &block) = [a, b, rest, scale, others, block&.call]
    def +(other) = sides + other
    def [](i) = sides - i
    def ==(other) = other == sides
    def <(other) = sides < other
    def same?(other) = secret == other.secret

    protected def secret = sides
  end

  class One < Shape
    def sides = 1
  end

  class Two < Shape
    def sides = 2
    def area(device, i) = super + device.act(i + 1)
    def fit(a) = [a]
  end

  class Three < Shape
    def sides = 3
    def area(device, i) = [i, i + 1].map { |j| super(device, j) }.last
    def to_s = 3
  end

  class Four < Two
    include Named
    def sides = 4
    def fit(a, b) = [a, b]
  end

  class Five < Shape
    prepend Loud
    def sides = 5
    def area(device, i) = device.act(i) - super
    def fit(*all) = all
  end

  class Six < Shape
    attr_reader :sides
    def initialize = @sides = 6
    def other_area(device, i) = device.act(i) * 6
    alias area other_area
    def fit(a, scale:) = [a, scale]
  end

  class Seven < Shape
    def sides = 7
    base = 70
    define_method(:area) { |device, i| device.act(i) + (base += 1) }
    def each_side(&block) = (@block = block).call(7)
  end

  class Eight < Shape
    def sides = 8
    def area(device, i)
      device.act(i)
    rescue StandardError
      -8
    end
    def fit(*all, **keywords) = super
  end

  class Ghost
    def method_missing(name, *arguments, &block)
      return arguments[0].act(arguments[1]) + 9 if name == :area
      name == :fit ? [name, arguments, block&.call] : Shape.new.__send__(name, *arguments, &block)
    end

    def respond_to_missing?(name, _all = false) = name == :area
  end

  class Wrapped < Awkward::Raises
    def initialize = super(IndexError)
    def act(i) = super + 1
    def area(device, i) = act(i - i % 3) + device.act(i)
    def echo(*all) = super
    def last(a) = super(a, a + 1)
  end

  def self.shapes = [Shape, One, Two, Three, Four, Five, Six, Seven, Eight, Ghost].map(&:new)

  class User
    attr_reader :shapes, :seen

    def initialize(shapes = Sends.shapes)
      @shapes = shapes
      @seen = []
    end

    # ---- each of these takes a device ----

    def areas(device)
      sum = 0.5
      3.times { |i| @shapes.each { |shape| sum += shape.area(device, i) } }
      sum
    end

    def rescued(device)
      @shapes.map do |shape|
        shape.area(device, 2)
      rescue StandardError => error
        [error.message, error.backtrace]
      end
    end

    def by_name(device)
      names = [:area, "area".to_sym]
      (0..8).map { |i| @shapes[i].__send__(names[i & 1], device, i) }
    end

    def with_blocks(device)
      sum = 0
      @shapes.each { |shape| shape.each_side { |i| i == 3 ? (break) : sum += device.act(i) } }
      sum
    end

    def through_methods(device) = @shapes.first(9).map { |shape| shape.method(:area).call(device, 2) }

    def down(device, depth = 40) = depth == 0 ? @shapes[2].area(device, 1) : @shapes.then { again(device, depth) }

    def again(device, depth) = __send__(@shapes.empty? ? :again : :down, device, depth - 1) + 1

    # ---- these take other arguments ----

    def described = @shapes.first(9).map { |shape| "<#{shape}> #{shape.name}" }

    def operators(value) = @shapes.first(9).map { |shape| [shape + value, shape[value], shape == value, shape != value, shape < value] }

    def secrets = @shapes.first(9).map { |shape| [shape.same?(@shapes[1]), attempt { shape.secret }] }

    def fits(shape, list, keywords)
      [attempt { shape.fit(1) }, attempt { shape.fit(1, 2) }, attempt { shape.fit(1, scale: 2) }, attempt { shape.fit(*list) },
       attempt { shape.fit(*list, **keywords) }, attempt { shape.fit(1, keywords) }, attempt { shape.fit(1, **keywords) { :given } },
       attempt { shape.fit }, attempt { shape.fit(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13) }, keywords, list]
    end

    def sent(receiver, name, argument)
      [attempt { receiver.__send__(name) }, attempt { receiver.__send__(name, argument) }, receiver.respond_to?(name)]
    end

    def wrapped(device) = (0..2).map { |i| [device.echo(i, a: 1), device.last(i), device.act(i)] }

    def cyclic(list) = (0..1).map { [list.inspect, list == list.dup, "#{list}"] }

    def attempt
      yield
    rescue StandardError => error
      [error.class, error.message, error.backtrace]
    end
  end

  class Node
    attr_accessor :items
    def inspect = "node #{@items.inspect}"
    def ==(other) = other.is_a?(Node) && @items == other.items
  end
end
