class SuperSymbol
  class Base
    def run(list)
      i = 0
      total = 0
      while i < list.size
        total += yield(list[i])
        i += 1
      end
      total
    end
  end

  class Sub < Base
    def run(list)
      super(list, &:size)
    end
  end
end
