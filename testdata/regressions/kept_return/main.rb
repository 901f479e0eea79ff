class Keeper
  def each(&block) = $kept = block
end
class Firer
  def each = $kept.call(99)
end
begin
  p KeptReturn.total([Keeper.new, [1, 2, 3], [4, 5, 6], Firer.new, [7]])
rescue LocalJumpError => e
  p e
end
