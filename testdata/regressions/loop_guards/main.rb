rows = [[1, 2, 3], [4, 5, 6], nil, { 0 => 7, 1 => 8 }, 9]
p LoopGuards.sum(rows, 0, 3), LoopGuards.sum(rows, 2, 0), LoopGuards.sum(rows, 3, 2), LoopGuards.sum(rows, 4, 0)
begin
  LoopGuards.sum(rows, 2, 1)
rescue NoMethodError
  p :no_row
end
p LoopGuards.weave(rows, 7)
p LoopGuards.pairs([[1, 2], 3, nil, [], [4], Class.new(Array).new([5, 6, 7]), "eight"])
