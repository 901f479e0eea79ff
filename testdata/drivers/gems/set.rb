rounds = (ARGV[0] || 1).to_i
sum = 0
rounds.times do |n|
  a = Set.new((0...20).map { |i| (i * 3 + n) % 31 })
  b = Set[1, 2, 3, 5, 8, 13, 21]
  b << n % 31
  sum += (a | b).size + (a & b).size + (a - b).size
  sum += 1 if a.superset?(a & b) && !a.include?(99)
  a.each { |x| sum += x }
end
puts sum
