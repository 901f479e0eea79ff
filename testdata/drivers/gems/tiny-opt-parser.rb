rounds = (ARGV[0] || 1).to_i
sum = 0
rounds.times do |i|
  parser = OptParser.new do |opts|
    opts.on(:port, :int, 80) { |port| sum += port }
    opts.on(:ip, :string, "127.0.0.1") { |ip| sum += ip.size }
    opts.on(:verbose, :bool, false)
    opts.on(:ratio, :float, 0.5)
  end
  sum += parser.parse(["--port", "#{8000 + i}", "-v", "--ip", "0.0.0.0", "file.txt"]).size
  sum += parser.tail.size
end
puts sum
