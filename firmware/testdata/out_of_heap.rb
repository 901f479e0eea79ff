def exhaust(name)
  yield
rescue NoMemoryError => e
  GC.start
  puts "#{name}: #{e.class}"
end

log = [nil]
exhaust("strings") { Counter.hoard_strings(log) }
exhaust("arrays") { Counter.hoard_arrays }
exhaust("one string") { Counter.grow_string }
p log, Counter.squares(10)
