values = Array.new(40) { |i| i }
values << 0.5
100_000.times { Left.total(values) }
