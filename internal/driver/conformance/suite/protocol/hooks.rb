# Native code notices each way of changing what a call finds or a constant holds.
class Hooks
  SCALE = 2

  def unit = 1
  def masked(n) = n & 7
  def total(n) = unit * SCALE + masked(n)
end

# The script.
object = Hooks.new
try { object.total(9) }
Hooks.define_method(:unit) { 10 }
try { object.total(9) }
Hooks.const_set(:SCALE, Hooks.__send__(:remove_const, :SCALE) + 1)
try { object.total(9) }
Hooks.prepend(Module.new { def masked(n) = super + 100 })
try { object.total(9) }
def object.unit = 20
try { [object.total(9), Hooks.new.total(9)] }
Integer.define_method(:&) { |other| 1000 }
try { object.total(9) }
Hooks.alias_method(:sum, :total)
try { object.sum(9) }
Hooks.__send__(:undef_method, :masked)
try { (Hooks.new.total(9) rescue :undefined) }
