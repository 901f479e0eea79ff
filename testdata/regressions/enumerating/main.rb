def outcome
  yield
rescue => e
  [e.class, e.message, e.backtrace]
end

def repeat(&block) = p(Array.new(30) { |i| outcome { block.call(i) } }.values_at(0, 7, 8, 29))

if Object.const_defined?(:Enumerator)
  repeat { |i| Enumerating.sum_of_powers(3, i) }
  repeat { |i| Enumerating.sum_of_powers(i % 2 == 0 ? 1.5 : 1 << 20, 5) }
  repeat { |i| Enumerating.below(2, i * 9) }
  repeat { |i| Enumerating.walk(i % 9) }
  repeat { |i| Enumerating.runs([1, 2, i, 3, 4, i % 8 == 0 ? nil : 0]) }
  repeat { |i| Enumerating.evens([20, nil, 1 / 0.0][i % 3], 4) }
  stepped = Enumerating.powers(2)
  p Array.new(5) { stepped.next }

  class Enumerator::Yielder
    def <<(value) = self.yield(value + 1)
  end
  repeat { |i| Enumerating.sum_of_powers(3, i) }
end
repeat { |i| Enumerating.composed(i - 8) }
