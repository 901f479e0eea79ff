def show
  p yield
rescue RangeError => error
  p error.class
end

show { WideLiterals.mix(100) }
show { WideLiterals.sum(100) }

# The same bytecode, but for its digits.
module WideLiterals
  def self.mask(n) = n & 0x3_ffff_ffff
end
show { WideLiterals.sum(100) }
