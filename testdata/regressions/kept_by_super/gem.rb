class KeptBySuper
  class Base
    attr_reader :kept
    def walk(count, &block)
      @kept = block
    end
  end

  class Walker < Base
    def walk(count)
      @walks = 1
      begin
        raise ArgumentError if count > 3
      rescue ArgumentError
        super
      end
      i = 0
      while i < count
        yield i
        i += 1
      end
    end

    def outer(count)
      seen = 0
      walk(count) { |x| seen += yield(x) }
      seen
    end

    def total(count)
      outer(count) { |x| x + 1 }
    end
  end
end
