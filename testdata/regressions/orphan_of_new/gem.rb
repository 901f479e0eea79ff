# A block that `new` was given cannot break once `new` has returned.
module OrphanOfNew
  class Bare
    attr_reader :block

    def initialize(&block)
      @block = block
      @size = $orphan_size + 1
    end
  end

  class Sized
    attr_reader :block

    def initialize(size:, &block)
      @block = block
      @size = size + 1
    end
  end
end
