batch = Batch.new do |n|
  raise ArgumentError, "bad #{n}" if n == 42
  throw :out, n if n == $thrown

  n == 20 ? n * 0.5 : n
end
10.times { |count| p batch.guarded(count) }
$thrown = 6
p catch(:out) { batch.guarded(5) }, batch.closed
p batch.guarded(2.5) rescue p $!.class, batch.closed
