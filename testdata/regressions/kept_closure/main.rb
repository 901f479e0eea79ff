class KeptClosureLater
  def each(&block) = @block = block
  def fire = @block.call(1)
end
later = KeptClosureLater.new
p KeptClosure.total([later, [1, 2, 3], [4, 5, 6]])
p later.fire
