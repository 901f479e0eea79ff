module Right
  # The work is on the same line as the call in the other file of this name.
  #: (Integer, Integer) -> Integer
  def self.mix(sum, value)
    (sum * 31 + value.to_i) % 65_521
  end
end
