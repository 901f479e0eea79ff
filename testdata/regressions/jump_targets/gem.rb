module JumpTargets
  class Three
    include Enumerable
    def each; yield 1; yield 2; yield 3; end
  end

  class Wrapper
    include Enumerable
    def initialize = @inner = Three.new
    def each; @inner.find { |x| yield x; false }; :done; end
    def two = find { |x| x == 2 }
  end

  def self.ping(n)
    return yield if n == 0
    [n, pong(n - 1) { break :broke }]
  end

  def self.pong(n) = [:pong, ping(n) { yield }]
  def self.start = ping(1) { 0 }
end
