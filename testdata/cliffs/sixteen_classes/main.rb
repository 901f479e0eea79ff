n = ARGV[0] ? ARGV[0].to_i : 10000
puts Pipeline.new.run(n)
