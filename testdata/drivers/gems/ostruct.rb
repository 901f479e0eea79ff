rounds = (ARGV[0] || 1).to_i
sum = 0
rounds.times do |i|
  person = OpenStruct.new(name: "p#{i}", age: i % 90)
  person.city = "Kyoto"
  person.age += 1
  person[:zip] = 600 + i
  sum += person.age + person[:zip] + person.city.size + person.to_h.size
  sum += 1 if person.email.nil?
  sum += person.inspect.size if i % 4 == 0
end
puts sum
