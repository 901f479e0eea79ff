[0, 5, 22, 23, 24, 27, 100, 119, 120, 1000].each do |size|
  text = ("é" + "x" * 9) * (size / 11) + "y" * (size % 11)
  p SnugStrings.lines(text, 2), SnugStrings.copy(text), SnugStrings.after_sharing(text)
  table = Array.new(size) { |i| i }
  p SnugStrings.snapshots(table), table
end
