module ReboundBlocks
  class Table
    attr_reader :handlers

    def initialize(&block)
      @handlers = []
      instance_eval(&block)
    end

    def on(&handler) = @handlers << handler

    def sum(rounds) = (1..rounds).inject(0) { |sum, i| sum + @handlers[i % @handlers.size].call(i) }
  end

  class Other < Table
    STEP = 1000
  end
end
