rounds = (ARGV[0] || 5).to_i
totals = Hash.new(0)

rounds.times do |round|
  JobShop::Shop.new(round + 7).run(100).each do |name, amount|
    totals[name] = (totals[name] + amount) & 0xfffffff
  end
end

puts "rounds #{rounds}"
totals.keys.sort.each_slice(4) do |names|
  puts names.map { |name| "#{name} #{totals[name]}" }.join(", ")
end
