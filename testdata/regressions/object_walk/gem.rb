module ObjectWalk
  def self.next_of(x) = x + 1
end
