module DeadEnd
  # Native code has no Range of Symbols, so each round fails a guard before it comes to its work.
  def self.total(rounds)
    sum = 0
    rounds.times do |i|
      sum += (:a..:c).cover?(:b) ? 1 : 0
      40.times { |bit| sum += (i >> bit) & 1 }
    end
    sum
  end
end
