# Arrays, Structs and plain objects as keys, which native code hashes itself while their methods are the core's.
module TupleKeys
  Point = Struct.new(:x, :y)

  class Place
  end

  # Stores, reads and deletes in an order that has the Hash grow, shrink and reuse its buckets.
  def self.churn(table, rounds)
    seen = []
    rounds.times do |i|
      key = [i * 7 % 61, i.to_s[0]]
      table[key] = (table[key] || 0) + 1
      table.delete([i * 5 % 61, "1"]) if i % 3 == 0
      seen << table.key?([i % 61, "2"])
    end
    seen
  end

  def self.store(table, lists) = lists.each { |list| table[[*list]] = list.size }

  def self.look(table, lists) = lists.map { |list| table[[*list]] }

  def self.points(table, count)
    count.times { |i| table[Point.new(i % 9, i / 9)] = i }
    (0..count).map { |i| table[Point.new(i / 9, i % 9)] }
  end

  def self.places(count)
    all = Array.new(count) { Place.new }
    table = {}
    all.each_with_index { |place, i| table[place] = i }
    all.each_with_index { |place, i| table[[place, i]] = table[place] + 1 }
    [table.values, table[Place.new], all.map { |place| table.delete(place) }, table.size]
  end

  def self.grouped(words)
    groups = Hash.new { |table, size| size == 3 ? raise(IndexError, "three") : table[size] = [] }
    words.each { |word| groups[word.size] << word }
    groups
  end

  def self.dive(table, depth)
    $deepest = depth
    table[[depth, 1]]
    dive(table, depth + 1) + 1
  end

  def self.pairs(left, right) = [[*left].zip([*right]), [*left].zip([*right], [*left])]
end
