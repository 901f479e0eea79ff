module Enumerators
  def self.indexed(list) = list.each_with_index.map { |x, i| x + i }
  def self.numbered(list) = list.map.with_index(1) { |x, i| x * i }
  def self.pairs(list) = list.each_slice(2).map { |x, y| x + (y || 0) }
  def self.rising?(list) = list.each_cons(2).all? { |x, y| x < y }
  def self.keyed(table) = table.each_with_index.map { |(_, v), i| v + i }
  def self.thirds(n) = (1..n).each_slice(3).map(&:size)
  def self.fetch(list) = list.fetch(7, [1])
end
