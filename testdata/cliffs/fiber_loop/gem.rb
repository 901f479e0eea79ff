# A hot loop that reaches Fiber.yield on 1 of 500 rounds.
class Ppu
  def wait
    @clock += 1
    Fiber.yield if @clock % 500 == 0
  end

  def main_loop
    while true
      @acc = (@acc * 31 + @clock) & 0xffff
      wait
    end
  end

  def run(n)
    @clock = @acc = 0
    fiber = Fiber.new { main_loop }
    n.times { fiber.resume }
    @acc
  end
end
