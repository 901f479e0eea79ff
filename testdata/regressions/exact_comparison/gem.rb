module ExactComparison
  #: (Integer, Float) -> Array[bool]
  def self.compare(count, limit); [count == limit, count > limit, count <= limit]; end
end
