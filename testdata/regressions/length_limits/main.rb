p LengthLimits.filled(3)
unless Object.const_defined?(:PICORUBY_VERSION) # its heap is smaller than the limits
  p LengthLimits.filled(200_000), LengthLimits.pushed(200_000), LengthLimits.appended(2_000_000)
  p LengthLimits.pieces("a,b " * 10), LengthLimits.pieces("abc," * 40_000), LengthLimits.pieces("," * 200_000)
  begin
    p LengthLimits.unprotected(200_000)
  rescue ArgumentError => e
    p e.backtrace
  end
end
