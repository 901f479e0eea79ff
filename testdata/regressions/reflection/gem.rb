class Parent
  def greet(n) = n + 1
end

class Reflection < Parent
  def greet(n) = super * 2

  def shaped(a, b = 1, *rest, c, key: 2, **more, &block) = a + b + c + key

  def fails(n) = n.times { |i| inner(i) }

  def inner(i) = 10 / (1 - i)

  def callers(n) = n.times { |i| return yield if i == 1 }
end
