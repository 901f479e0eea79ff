module Left
  def self.total(values)
    sum = 0
    values.each do |value|
      sum = Right.mix(sum, value)
    end
    sum
  end

  def self.check(value)
    if value < 0
      return 100_000_000_000_000_000_000_000
    end
    value.times { |i| value ^= i }
    value
  end
end
