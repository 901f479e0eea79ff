# mruby 4.0's compiler writes every Integer beyond 32 bits as a Bignum.
module WideLiterals
  def self.mix(rounds)
    state = 1
    rounds.times { state = (((state & 0xffff) * 31 + 0xedb8_8320) & 0xffff_ffff) + -3_000_000_000 }
    state
  end

  def self.mask(n) = n & 0x1_ffff_ffff

  def self.sum(rounds)
    total = 0
    rounds.times { |i| total += mask(-1 - i) % 1000 }
    total
  end
end
