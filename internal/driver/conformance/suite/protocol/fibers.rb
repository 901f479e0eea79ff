# A fiber pauses under native frames and goes on.
module Fibers
  def self.sum(count)
    total = 0
    count.times { |i| total += yield(i) + i }
    total
  end
end

# The script.
try { Fibers.sum(3) { |i| i } }
if Object.const_defined?(:Fiber)
  fiber = Fiber.new { Fibers.sum(3) { |i| Fiber.yield(i) } }
  try { [fiber.resume, fiber.resume(10), Fibers.sum(2) { 1 }, fiber.resume(20), fiber.resume(30)] }
end
