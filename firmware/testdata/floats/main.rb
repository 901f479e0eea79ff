exact = ->(x) { puts format("%.17g", x) }
exact.call Floats.compensated([1e9] + [0.1] * 1000)
exact.call Floats.nearest(2.75)
exact.call Floats.third(5.0)
exact.call Floats.tenth(3.0)
exact.call Floats.plus_zero(-0.0)
exact.call Floats.multiply_add(0.1, 10.0, -1.0)
p Floats.less_itself(Float::INFINITY), Floats.order(Float::NAN, 1.0), Floats.order(1.0, Float::NAN)
