# Each method spends its time in a way of its own.
module Planted
  def self.mix(sum, i)
    (sum * 31 + i) % 65_521
  end

  def self.compute(count)
    sum = i = 0
    while i < count
      sum = mix(sum, i) * 17 % 65_519 + sum % 7 + sum % 11 + sum % 13 + sum % 17 + sum % 19 + sum % 23
      sum = sum * 29 % 65_497 * 37 % 65_479 * 41 % 65_449
      i += 1
    end
    sum
  end

  def self.in_c(text)
    text.tr("a-y", "b-z").size
  end

  def self.collect
    GC.start
  end
end

rounds, steps, bytes = ARGV.map(&:to_i)
text = "profile " * bytes
kept = Array.new(900) { |i| [i, i.to_s] }
sum = 0
rounds.times do
  sum += Planted.compute(steps) + Planted.in_c(text)
  Planted.collect
end
puts sum + kept.size
