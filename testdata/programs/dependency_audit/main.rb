rounds = (ARGV[0] || 7).to_i
counts = Hash.new(0)
checksum = 0
longest = 0

rounds.times do |round|
  registry = DependencyAudit::RegistryBuilder.new(round + 3, 80).build
  audit = DependencyAudit::Audit.new(registry, "pkg0")
  audit.counts.each { |kind, count| counts[kind] += count }
  chain = audit.slowest_chain
  longest = [longest, chain[:length]].max
  checksum = (checksum * 31 + audit.checksum + chain[:kilobytes]) & 0xffffff
end

puts "rounds #{rounds}"
counts.keys.sort.each { |kind| puts "#{kind} #{counts[kind]}" }
puts "longest chain #{longest}, checksum #{checksum}"
