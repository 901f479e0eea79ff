makers = [->(i) { i }, ->(i) { -i * 4096 }, ->(i) { :"k#{i}" }, ->(i) { "k#{i}" }, ->(i) { "a long key, number #{i}" }]
makers << ->(i) { makers[i % 5].call(i) }
makers.each do |maker|
  [15, 16, 17, 24, 25, 100, 300].each do |size|
    keys = Array.new(size) { |i| maker.call(i) }
    counts = {}
    p IndexedHashes.tally(counts, keys + keys.first(9)).inject { |sum, n| sum + n }
    keys.each_with_index { |key, i| counts.delete(key) if i % 3 == 0 }
    p IndexedHashes.tally(counts, keys.reverse).first(12), counts.to_a.last(4)

    GC.start # the Hash is now old, and its new values are not
    IndexedHashes.label(counts, keys)
    2000.times { [] }
    p counts.size, counts.values.map { |value| value.to_s.size }.inject { |sum, n| sum + n }, counts.keys.all?(&:frozen?)
  end
end
