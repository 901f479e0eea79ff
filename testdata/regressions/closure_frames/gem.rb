module ClosureFrames
  class Maker
    def label = :own

    # The closure's self must outlive the method, whose result is something else.
    def make(total) = proc { 3.times { total += 1 }; [total, label] }

    # A block of an aliased method, such as Range#map, bears the original's name while C raises.
    def parse(text) = (0..2).map { |i| [1, 2].inject(i) { |sum, j| sum + Integer(i * j == 2 ? text : "1") } }

    # A frame of Class#new is rebuilt after a redefinition.
    def build(source) = (1..3).map { |i| Part.new(source, i).text }
  end

  class Part
    attr_reader :text

    def initialize(source, i) = @text = "#{source} #{i}"
  end
end
