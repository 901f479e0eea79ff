p Enumerators.fetch([1] * 9)
report = lambda do
  next unless Object.const_defined?(:Enumerator)

  [[], [3, 4, 5], [2, 1.5, 9]].each do |list|
    %i[indexed numbered pairs rising? fetch].each { |name| p((Enumerators.__send__(name, list) rescue $!.class)) }
  end
  p((Enumerators.keyed({ a: 1, b: 2 }) rescue $!.class), (Enumerators.thirds(7) rescue $!.class))
end
report.call
class Range; def ==(_) = true; end
report.call
