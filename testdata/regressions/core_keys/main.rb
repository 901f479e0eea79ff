2.times do
  p CoreKeys.cut(Array.new(6) { "abcdef".dup }, [1, 1..2, "cd", -1, 4...9, "x"])
  p CoreKeys.without([1, 2, "a", :b, nil, 2.5, 2], [2, 7, "a", :b, nil, 2.5, Object.new])
  p CoreKeys.step_counter(5)
end
