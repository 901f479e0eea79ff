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
