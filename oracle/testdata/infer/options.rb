# Options that become attributes by a computed send.
class Border
  attr_accessor :fill, :indent

  def initialize
    { fill: "-", indent: 2 }.each { |name, value| __send__("#{name}=", value) }
  end

  def line
    @fill * 3 #=> @fill: Integer | String
  end
end
