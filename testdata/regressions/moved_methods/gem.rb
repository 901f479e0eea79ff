module MovedMethods
  module Tools
    STEP = 1
    def one = STEP + 1
  end

  class Base
    def list(*items) = items
  end

  class Middle < Base
    def list(*items) = (items << 1; super)
    def run = list(2)
  end
end
