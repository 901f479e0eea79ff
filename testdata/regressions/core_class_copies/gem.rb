module CoreClassCopies
  def self.kind(x)
    case x
    when Array then :array
    when Hash then :hash
    when String then :string
    when Range then :range
    when Proc then :proc
    when NilClass then :nil
    when FalseClass then :false
    else :other
    end
  end

  def self.answers(x) = [x.is_a?(Array), x.kind_of?(Hash), x.is_a?(String), x.instance_of?(Array), x.is_a?(Enumerable)]

  def self.spread(x)
    a, b = x
    [a.equal?(x), b]
  end

  def self.size_of_array(x) = x.is_a?(Array) ? x.size : -1

  class List < Array.dup
    def [](i) = :own
  end

  def self.first_of_list
    list = List.new
    list << 1
    list[0]
  end
end
