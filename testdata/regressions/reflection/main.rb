mirror = Reflection.new
p mirror.greet(1), mirror.shaped(1, 2)
if mirror.respond_to?(:method)
  %i[greet shaped fails].each do |name|
    m = mirror.method(name)
    p [m.arity, m.parameters, m.owner, m.source_location&.last, Reflection.instance_method(name).arity]
  end
  p mirror.method(:greet).super_method.owner
end

class Reflection
  alias_method :welcome, :greet
end
begin
  p mirror.welcome(2)
rescue NoMethodError => e
  p e.class
end

begin
  mirror.fails(3)
rescue ZeroDivisionError => e
  p e.backtrace.map { |line| line.split("/").last }.select { |line| line.include?("inner") || line.include?("fails") }.map { |line| line.split(":")[1..] }
end
p mirror.callers(3) { caller.select { |line| line.include?("callers") }.size } if respond_to?(:caller, true)
