edges = [0, 1, -1, 7, 0x7fff, 0x8000, 0xffff, 0x3ffffffe, 0x3fffffff, 0x40000000, 0x7ffffffc, 0x7ffffffe, 0x7fffffff, -0x7fffffff]
%i[sums products bits quotients count mix].each do |name|
  edges.each do |a|
    results = edges.map do |b|
      begin
        ShortEdges.__send__(name, a, b)
      rescue RangeError => e
        e.class
      end
    end
    puts "#{name} #{a}: #{results.inspect}"
  end
end
20.times { |i| p ShortEdges.last_bytes("ab\xff" * (i % 3)) }
