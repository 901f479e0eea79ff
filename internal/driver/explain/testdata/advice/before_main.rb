class Advice::Parcel
  def weight() 2 end
end

Advice.wrong_type([1, 2.5, 3])
Advice.overflow(12_345)
Advice.divisor([1, -1, 2])
Advice.domain([1, -1, 2])
Advice.hash_key({ [1, 1] => 2 }, [1, 1])
Advice.default_proc(Hash.new { 1 })
Advice.raises([1, -1, 2])
Advice.call_in_loop(3)
Advice.unknown_receiver([Advice::Meter.new] * 3)
Advice.outsider([Advice::Parcel.new] * 3)
Advice.some_values([2, -1, 3])
Advice.interpolated([Advice::Meter.new] * 3)
Advice.yields(3) { |i| i }
Advice.instruction([1, 2])
Advice.depth(400)
Advice.allocation([[], []])
Advice.checksum("GPGGA")
Advice.const_set(:SCALE, 4)
Advice.redefinition(3)
