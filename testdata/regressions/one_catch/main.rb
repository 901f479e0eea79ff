batch = OneCatch.new do |n|
  raise ArgumentError, "bad #{n}" if n == 42

  n == 20 ? n * 0.5 : n
end
10.times { |count| p batch.guarded(count) }
p batch.closed
p batch.guarded(2.5) rescue p $!.class, batch.closed
