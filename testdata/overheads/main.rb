# Usage: main.rb driver|bytecode|small COUNT
count = ARGV[1].to_i
probe = Probe.new
case ARGV[0]
when "driver"
  shifter = Shifter.new(Pin.new(2), Pin.new(3))
  bytes = "\x5a\xc3\x0f\x99" * 64
  count.times { shifter.send_bytes(bytes) }
when "bytecode" then probe.call_bytecode(count)
when "small" then count.times { |i| probe.small(i) }
end
puts Pin.trace
