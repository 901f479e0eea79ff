# An exit from deep in a recursion makes the block of `&:name`, which bytecode made before it went down.
class DeepSymbolProc
  def initialize(bottom) = @bottom = bottom
  def down(n) = n == 0 ? @bottom + 1 : down(n - 1)
  def height = down(600)
  def self.heights(list) = list.map(&:height)
end
