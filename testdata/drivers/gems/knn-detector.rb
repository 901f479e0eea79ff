rounds = (ARGV[0] || 1).to_i
sum = 0
rounds.times do |n|
  data = (0...20).map { |i| (i * 7 + n) % 11 + (i == 13 ? 40 : 0) }
  sum += KNN.new(3, 1).score(data).max
end
puts sum.round
