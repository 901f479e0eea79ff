def attempt
  p yield
rescue => e
  p e.class
end

filling = Filling.new
[0, 1, 3, 4, 6, 2.0, nil].each do |n|
  [2, 0.5, 1 << 29, nil].each do |by|
    attempt { filling.squares(n, by) }
    attempt { filling.counted(n, by) }
  end
  attempt { filling.grid(n).each { |row| row.first&.last&.concat("b") } }
  attempt { filling.stored(n) }
  attempt { filling.left(n) }
  attempt { filling.logged(n, []) }
end
[2, 0.5, 1 << 61, nil].each do |by|
  attempt { filling.tree(3, by) }
  attempt { filling.rescued(4, by) }
end
%w[12 twelve].each do |text|
  p filling.in_c(2, text)
rescue ArgumentError => e
  p e.backtrace
end
attempt { filling.yielded(4) { |i| i == 2 ? (break :left) : i } }
attempt { filling.yielded(4) { |i| i == 2 ? raise(IndexError) : i } }
attempt { catch(:out) { filling.yielded(4) { |i| throw :out, i if i == 2 } } }
attempt { Fiber.new { filling.yielded(2) { Fiber.yield :across } }.resume } if Object.const_defined?(:Fiber)
