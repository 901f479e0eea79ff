# A gem's own Symbol#to_proc is inlined as the core's is, and an exit calls it to make the block.
class Symbol
  def to_proc
    ->(object, *args, &block) { [self, object.__send__(self, *args, &block)] }
  end
end

class OwnToProc
  def sizes(list) = list.map(&:size)
  def negated(list) = list.map(&:-@).size + list.map(&:abs).size
end
