rounds = (ARGV[0] || 1).to_i
sum = 0
rounds.times do |n|
  a = Matrix.build(4, 4) { |r, c| (r * 5 + c * c * 3 + n) % 7 + (r == c ? 9 : 0) }
  b = a * a.transpose + Matrix.identity(4)
  sum += b.trace + a.determinant + (a * Vector[1, 2, 3, 4])[0]
end
puts sum
