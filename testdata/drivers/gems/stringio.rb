rounds = (ARGV[0] || 1).to_i
sum = 0
rounds.times do |i|
  io = StringIO.new
  5.times { |n| io.puts "line #{n} of #{i}" }
  io.print "end", i, "\n"
  io.rewind
  io.each { |line| sum += line.size }
  io.rewind
  sum += io.readchar.size + io.read(8).size
end
puts sum
