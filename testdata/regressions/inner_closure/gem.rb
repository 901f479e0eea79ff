# An exit while an outer frame holds a closure over an inner one, which native code has not made yet.
class InnerClosure
  class Holder
    attr_reader :block, :size

    def initialize(n)
      @block = -> { n }
      @size = n + 1
    end
  end

  def in_local(n)
    kept = nil
    sum = 0
    [1, 2].each do |i|
      kept = -> { i }
      sum += n * i
    end
    [sum, kept.call]
  end

  def in_list(n)
    kept = []
    sum = 0
    [1, 2].each do |i|
      kept << -> { i }
      sum += n * i
    end
    [sum, kept.size]
  end

  def in_receiver(n) = Holder.new(n).size

  def in_for(n)
    for i in [1, 2]
      kept = [-> { 1 }]
      n *= n
    end
    n
  end
end
