rounds, steps, bytes = ARGV.map(&:to_i)
text = "profile " * bytes
kept = Array.new(300) { |i| [i, i.to_s] }
sum = 0
rounds.times do
  sum += Planted.compute(steps) + Planted.in_c(text)
  Planted.collect
end
puts sum + kept.size
