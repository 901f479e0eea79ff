# Where the VM has Proc#binding, a closure that needs no frame still shows all the locals of its maker.
class WholeClosures
  attr_reader :kept

  def returned(n)
    unused = n * 2.5
    text = "n is #{n}"
    -> { n + 1 }
  end

  def one_of_several(kind, list, *rest, scale: 2)
    case kind
    when :sum then list.inject(0) { |sum, x| sum + x * scale }
    when :later then ->(x) { x + list.size }
    end
  end

  def stored(n, &block)
    half = n / 2
    @kept = proc { n }
    :done
  end

  def curried(a) = ->(b) { c = a + b; -> { b } }

  def read_afterwards(n, probe)
    probe.call(-> { 1 })
    n
  end

  def passed_last(n, probe) = probe.call(-> { n })

  def pair(n) = [-> { 1 }, -> { n }]

  def sum(n) = (1..n).inject(0) { |total, i| total + returned(i).call + curried(i).call(1).call }
end
