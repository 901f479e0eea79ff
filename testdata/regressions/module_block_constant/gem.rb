# A block of a module's method looks a constant up from its receiver's class, which native code may not know.
module ModuleBlockConstant
  module Steps
    STEP = 2
    NAMES = %w[a b]

    def stepper = ->(n) { n + STEP }
    def namer = proc { |i| NAMES[i] }
    def kind = -> { Array }
    def total(list) = list.inject(0) { |sum, n| sum + (n * STEP) }
  end

  def self.call_all(blocks, argument) = blocks.map { |block| block.call(argument) }
end
