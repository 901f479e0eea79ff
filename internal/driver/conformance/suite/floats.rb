# The samples that hold Floats. On a VM without Floats, no_floats.rb stands in for this file.

powers = [30, 31, 53, 62, 63].inject([]) { |found, bits| found + [2.0**bits, -(2.0**bits), 2.0**bits - 0.5] }
FLOATS = [1.0, 0.0 * -1, 1.5, 0.0, -1.0, 0.5, -0.5, 2.5, -2.5, 0.1, 0.49999999999999994, 3.0, 1e-310, 1e15, 1e300, -1e300] +
         powers + [Float::INFINITY, -Float::INFINITY, Float::NAN]

ARRAYS_WITH_FLOATS = [
  -> { [[1, 2], [3], 1.5] }, -> { [[1, 2], [3], 2.5] }, -> { [3, 1.0, 1, -0.0, 3, nil, 0] }, -> { [2.5, 1, -7, 1] },
  -> { [Float::NAN, 1] }, -> { [2.0**53, 2.0**24] }
]

RANGES_OF_FLOATS = [0.5..1.5]
