# Nothing reads x or y after they are set, unless a call reads the frame.
module Locals
  def self.by_name(n)
    x = n * 2
    y = [x]
    3.times { |i| x += i }
    my_eval("[x, y]")
  end

  def self.by_send(n)
    x = n * 2
    y = [x]
    3.times { |i| x += i }
    dispatch(NAME, "[x, y]")
  end

  def self.on(object, n)
    x = n * 2
    y = [x]
    3.times { |i| x += i }
    object.run("[x, y]")
  end

  def self.by_call(callable, n)
    x = n * 2
    y = [x]
    3.times { |i| x += i }
    callable.call("[x, y]")
  end

  def self.by_index(callable, n)
    x = n * 2
    y = [x]
    3.times { |i| x += i }
    callable["[x, y]"]
  end

  def self.bystander(n)
    sum = 0
    sum += (n -= 1) while n > 0
    sum
  end
end
NAME = :eval
