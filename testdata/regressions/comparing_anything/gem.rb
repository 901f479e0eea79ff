class ComparedLoosely
  attr_reader :asked

  def ==(other)
    @asked = (@asked || 0) + 1
    raise ArgumentError, "not with that" if other == :bad
    other.nil? ? nil : other
  end
end

module ComparingAnything
  def self.changes(values, others)
    values.map { |value| others.map { |other| Time.at(0) && value == other } }
  end

  def self.marks(values) = values.map { |value| Time.at(0) && [value == "(", value == 1, value == nil, value != :a] }

  def self.shape(list)
    case list
    when [4, 1] then :four
    when [[1], 2.0] then :nested
    when { a: 1 } then :table
    else :other
    end
  end
end
