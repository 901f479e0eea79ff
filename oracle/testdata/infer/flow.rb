$scale = 2.0

module Cursor
  def peek
    @text[@at] #=> @text: String; @at: Integer; []: String?
  end
end

class Unrelated
  include Cursor
end

class Flow
  include Cursor
  NAMES = { a: "x" }
  @@made = 0
  @cache = []

  def self.remember
    @cache << 1.5
    @cache.last * $scale #=> last: Float; $scale: Float
  end

  def initialize
    @text = "abc"
    @at = 0
    @peak = nil
    @@made += 1 #=> @@made: Integer
  end

  def pair
    [@text, @at]
  end

  def unpair
    text, at = pair #=> 0: String; 1: Integer
    pair[-1] + at + text.size #=> []: Integer
  end

  def raise_peak
    @peak = @at
    twice(@peak) if @peak
  end

  def peak
    @peak #=> @peak: Integer?
  end

  def twice(n) #=> n: Integer
    n + n
  end

  def lazy
    @lazy ||= "x" #=> @lazy: String?
  end

  def iterators
    3.times { |i| i } #=> i: Integer
    @text.each_char { |c| c } #=> c: String
    @text.each_byte { |b| b } #=> b: Integer
    NAMES.each { |k, v| k } #=> k: Symbol; v: String
    NAMES.each_with_index { |(k, v), i| i } #=> i: Integer; 1: String
    Array.new(3) { |i| i * 0.5 }.each { |f| f } #=> f: Float
    (1..3).map(&:to_s).each_with_index { |s, i| s } #=> s: String
    [1, 2].inject(:+) #=> inject: Integer
    [1, 2].each { |n| break "early" } #=> each: String | Array
    loop { break :done } #=> loop: Symbol
  end

  def captured
    sum = 0
    [0.5].each { |f| sum += f } #=> sum: Integer | Float
    -sum #=> -@: Integer | Float
  end

  def each_half
    yield 0.5, :a #=> yield: Float
  end

  def each_from_outside
    yield 1 #=> yield: untyped
  end

  def halves
    each_half { |f, s| f } #=> f: Float; s: Symbol
    ->(x) { x + 1 }.call(2) #=> x: Integer; call: Integer
  end

  def recursive
    count = ->(n) { n > 0 ? count.call(n - 1) : 0 } #=> count: Proc?
    count.call(3) #=> call: Integer
  end

  def guarded
    @at / 2
  rescue ZeroDivisionError => e
    e.message #=> message: String
  ensure
    @text.size
  end

  def use_guarded
    guarded #=> guarded: Integer | String
  end

  def copy
    self.class.new #=> new: Flow | Stream
  end
end

class Stream < Flow
  def twice(n)
    super #=> super: Integer
  end
end
