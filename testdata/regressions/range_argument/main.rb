try { RangeArgument.parts([1, 2, 3], 1...2) }
try { RangeArgument.parts([1, 2, 3], Range.allocate) }
