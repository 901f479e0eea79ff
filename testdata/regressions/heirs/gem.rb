class HeirStack < Array
  def top = last
  def under = self[-2]
  def add(x) = self << x
  def slice_of(n) = self[0, n]
  def total = inject(0) { |sum, x| sum + x }
  def reset(x) = clear.push(x).unshift(x + 1)
end

class HeirWrapping < HeirStack
  def [](index, count = nil) = count ? [] : super(index % size)
end

class HeirPassing < Array
  def first(count) = super
  def size = super + 1
end

class HeirTally < Hash
  def bump(key) = self[key] = (self[key] || 0) + 1
  def summary = [size, keys, values, key?(1), empty?]
end

class HeirText < String
  def initial = self[0]
end

module Heirs
  def self.fill(stack, n)
    n.times { |i| stack.add(i).add(stack.size)[0] = i }
    [stack.class, stack.add(1).class, stack.top, stack.under, stack.slice_of(2), stack.slice_of(2).class, stack.total, stack.pop]
  end

  def self.count(tally, keys)
    keys.each { |key| tally.bump(key) }
    tally.summary
  end

  def self.head_of(list) = [list.first(1), list.size]
  def self.first_of(list) = list[0]
end
