module LateAlias
  class Base
    STEP = 1
    def sum; total = 0; 2.times { total += STEP }; total; end
    def name = [__method__, 1 + 1]
    def next_of(x) = x + 1
  end

  class Middle < Base
    def next_of(x) = super(x) + 1
  end
end
