rounds = (ARGV[0] || 1).to_i
sum = 0
rounds.times do |i|
  mash = Hashie::Mash.new("name" => "node#{i}", :port => 80 + i, "tls" => { "on" => true, "depth" => 2 })
  mash.retries = 3
  mash.limits!.cpu = i
  sum += mash.port + mash.tls.depth + mash.retries + mash.limits.cpu
  sum += 1 if mash.name? && mash.key?(:tls)
  sum += mash.deep_merge("tls" => { "depth" => 5 }).tls.depth
end
puts sum
