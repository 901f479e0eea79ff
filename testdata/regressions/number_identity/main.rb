def one?(pair) = NumberIdentity.one?(pair)

half_of_an_object = [2**29, 2**61].find { |x| (x + x).is_a?(Integer) && !(x + x).equal?(x + x) } rescue nil

numbers = NumberIdentity.new
[3, half_of_an_object || 5].each do |x|
  2.times do
    p one?(numbers.pair(x)), one?(numbers.apart(x)), one?(numbers.apart_across_exit(x))
    p numbers.stored_and_returned(x).equal?(numbers.kept)
    p numbers.across_exit(x).equal?(numbers.kept)
    p numbers.through_merge(x, true).equal?(numbers.kept)
    large = x + x
    p numbers.same(large).equal?(large), numbers.largest([1, large, 2]).equal?(large)
    p one?(numbers.through_call(x)), one?(numbers.chosen(x, true)), one?(numbers.round_a_loop(x))
  end
end

floats = NumberIdentityOfFloats.new
2.times { p [[], [1.0, 0.5]].map { |list| floats.least(list).equal?(NumberIdentityOfFloats::FAR) } }
[0.0, 1.5, 1e300, 1e-300].each do |x|
  2.times do
    p one?(floats.pair(x)), one?(floats.across_exit(x))
    p one?(floats.round_a_loop(x)), one?(floats.through_call(x))
  end
end
