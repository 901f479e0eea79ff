# Its loop does nothing but call a driver's C.
class Shifter
  def initialize(data, clock)
    @data = data
    @clock = clock
  end

  def send_bytes(bytes)
    bytes.each_byte do |byte|
      8.times do |bit|
        @data.write((byte >> (7 - bit)) & 1)
        @clock.write(1)
        @clock.write(0)
      end
    end
  end
end

class Probe
  # The figures exclude this method, so that the VM has to call it.
  def in_bytecode(n) = n

  def call_bytecode(count)
    i = 0
    i = in_bytecode(i) + 1 while i < count
  end

  # It has no loop, so it waits before its facts are checked.
  def small(n) = (n.abs * 3 + (n >> 2)) & 0xff
end
