module GlobalNames
  def self.next_of(x) = x + 1
end
