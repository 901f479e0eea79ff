rounds = (ARGV[0] || 1).to_i
size = 0
rounds.times do |n|
  rows = (1..3).map { |i| ["item #{i + n}", i * 37, i * 1.5] }
  table = Terminal::Table.new(title: "Stock", headings: %w[Name Count Price], rows: rows)
  table.align_column(1, :right)
  size += table.to_s.size
end
puts size
