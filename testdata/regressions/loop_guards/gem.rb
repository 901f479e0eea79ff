# A guard that has moved before a loop also meets values that no round would have touched.
module LoopGuards
  def self.sum(rows, index, count)
    row = rows[index]
    total = 0
    i = 0
    while i < count
      total += row[i]
      i += 1
    end
    total
  end

  # The objects that go round both loops keep their roots while the rounds make garbage.
  def self.weave(rows, rounds)
    first = rows[0].dup
    second = rows[1].dup
    rounds.times do |i|
      3.times { |j| first[j] = "#{second[j]}." }
      first, second = second, first if i % 2 == 1
    end
    [first, second]
  end

  def self.pairs(list)
    list.map { |key, value| [value, key] }
  end
end
