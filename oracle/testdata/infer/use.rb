class Point
  attr_reader :x

  def initialize(x) #=> x: Integer | Float
    @x = x
  end

  def half
    @x * 0.5 #=> *: Float
  end
end

class Use
  def checksum(data, seed) #=> data: String; seed: Integer
    seed ^ data.getbyte(0) #=> ^: Integer
  end

  def fib(n) #=> n: Integer
    n < 2 ? n : fib(n - 1) + fib(n - 2) #=> fib: Integer
  end

  def gcd(a, b) #=> a: Integer; b: Integer
    b == 0 ? a : gcd(b, a % b)
  end

  def total(points) #=> points: Array
    points.inject(0) { |sum, point| sum + point.half } #=> point: Point; inject: Integer | Float
  end

  def opens?(text, at) #=> text: String; at: Integer
    text[at] == "(" #=> []: String?
  end

  def option(options) #=> options: Hash
    width = options[:width] + 1 #=> []: Integer
    options[:title].upcase * width #=> []: String?
  end

  def defaults(gain = 1.5, limit: 10, label: nil) #=> gain: Float; limit: Integer | Float; label: String?
    label ? label.bytesize : gain * limit
  end

  def either(x) #=> x: Integer | String
    x.is_a?(String) ? x.bytesize : x + 1
  end

  def anything(x) #=> x: untyped
    case x
    when Integer then x + 1 #=> +: Integer
    when Array then x.size
    else x.to_s #=> to_s: String
    end
  end

  def duck(x) #=> x: untyped
    x.respond_to?(:getbyte) ? x.getbyte(0) : 0
  end

  def reflect(x, items) #=> x: untyped; items: untyped
    x.instance_eval { 1 }
    items.next
  end

  def sized(x) #=> x: untyped
    x.size #=> size: Integer
  end

  def depth(tree) #=> tree: Array
    tree.map { |branch| depth(branch) }.size
  end
end

class Cursor
  def initialize(source) #=> source: String
    @source = source
    @at = 0
  end

  def take
    taken = @source[@at]
    @at += 1
    taken
  end

  def advance
    take
  end

  def sign
    advance == "-" ? -1 : 1
  end
end

class Ghost
  def method_missing(name, *rest) #=> name: Symbol
    name.to_s #=> to_s: String
  end
end
