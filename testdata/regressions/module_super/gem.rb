# `super` in a module's method, for receivers whose class the compiler does not know.
module ModuleSuper
  module Doubling
    def scale(n) = super(n * 2) + 1
    def size = super * 2
  end

  module Tracing
    def scale(n) = [super].first
  end

  class Base
    def scale(n) = n + @offset.to_i
  end

  class Meter < Base
    def initialize(offset) = @offset = offset
    def scale(n) = n > 100 ? raise(RangeError, "#{n} in #{__method__}") : super * 3
  end

  class Twice < Meter
    include Doubling
  end

  def self.total(list, n) = list.inject(0) { |sum, item| sum + item.scale(n) }

  def self.guarded(item, n)
    item.scale(n)
  rescue RangeError, NoMethodError => error
    [error.class, error.backtrace.first(3)]
  end

  def self.sizes(list) = list.map { |item| item.size }
  def self.doubling(item) = item.extend(Doubling)
end
