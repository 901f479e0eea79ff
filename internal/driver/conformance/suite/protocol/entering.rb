# A native method is called from bytecode and from C, and with the wrong number of arguments.
module Entering
  def self.second(first, second) = second
end

# The script.
try { Entering.second(1, :two) }
try { Harness.call(Entering, :second, nil, "two") }
try { Entering.second(1) }
