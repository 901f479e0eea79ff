# Methods that wait stay bytecode. What lies between their waits is native.
class Waits
  attr_reader :seen, :kept

  def initialize
    @seen = []
  end

  def pause(value) = Object.const_defined?(:Fiber) ? Fiber.yield(value) : (Task.pass; value)

  def polling(device)
    sum = 0
    scale = 1.0
    3.times do |round|
      40.times { |i| sum += device.act(i) * round }
      scale *= 2.5
      sum += pause(sum)
    end
    [sum, scale]
  end

  def in_while(device)
    sum = round = 0
    while round < 3
      i = 0
      sum += device.act(i += 1) while i < 40
      pause(sum)
      round += 1
    end
    sum
  end

  def seldom(device)
    sum = 0
    60.times { |i| sum += step(device, i) }
    sum
  end

  def sharing(device)
    sum = round = 0
    @kept = ->(by) { sum += by }
    while (round += 1) < 4
      30.times { |i| sum += device.act(i) }
      @kept.call(pause(sum))
    end
    sum
  end

  def guarded(device)
    sum = 0
    3.times do
      i = 0
      sum += device.act(i += 1) while i < 40
    rescue StandardError => error
      @seen << [i, sum, error.backtrace]
    ensure
      pause(sum)
    end
    sum
  end

  def leaving(device)
    loop do
      pause(0)
      50.times { |i| return i if device.act(i) > 40 }
      break
    end
  end

  private

  def step(device, i)
    pause(i) if i % 25 == 24
    device.act(i) * 3
  end
end
