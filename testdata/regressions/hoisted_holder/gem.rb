# An early pass inlines the call and hoists the class variable; the last pass leaves the call to the VM.
module HoistedHolder
  class Base
    def count(*all, **options, &block) = note([all, options, block && block.call(1)]).size
    @@int = 3
  end

  class Main < Base
    def count(*ints, last)
      super(@@int, &nil)
    end

    def run(any, int, text)
      i = 0
      while (i += 1) < 5 && true
        @unset = { a: count(1, 0) { |n| 1 } }.delete(:a)
      end
      @unset = nil
      nil
    end
  end

  class Sub < Main
  end
end
