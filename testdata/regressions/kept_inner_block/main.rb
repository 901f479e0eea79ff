class Keeper
  attr_reader :block

  def each(&block)
    @block = block
  end
end
keeper = Keeper.new
p KeptInnerBlock.total([[1, 2], keeper, [3], [4]])
p keeper.block.call(5)
