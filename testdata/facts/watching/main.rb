# Prints which of the counters each change moves.
def moves(what)
  GC.start
  Survey.total(Shape.new, 2)
  epoch, changes = counters
  yield
  now = counters
  puts "#{what}: #{now[0] != epoch ? "epoch" : now[1] != changes ? "changes" : "neither"}"
end

module Mixin; end
moves("new constants") { 50.times { |i| Object.const_set("UNRELATED_#{i}", i) } }
moves("a new method in a watched class") { Shape.class_eval { def area = 1 } }
moves("a new class with watched names") { Other = Class.new { include Mixin; const_set(:SIDES, 3); def corners = 3 } }
moves("a new subclass") { Square = Class.new(Shape) { def corners = 4 } }
moves("variables of a watched class") { Shape.instance_variable_set(:@count, 1); Shape.class_variable_set(:@@all, []) }
moves("an object loses a variable") { Object.new.instance_eval { @a = 1; remove_instance_variable(:@a) } }
moves("an object gains another method") { Shape.new.define_singleton_method(:area) { 2 } }
moves("an object gains a watched method") { Shape.new.define_singleton_method(:corners) { 2 } }
moves("an object is extended") { Shape.new.extend(Mixin) }
moves("a watched class includes") { Shape.include(Mixin) }
moves("that module gains a watched name") { Mixin.class_eval { def corners = 0 } }
moves("a watched constant is set") { Shape.const_set(:SIDES, 4) }
moves("a watched name is removed") { Mixin.__send__(:remove_method, :corners) }

def use_a_passing_class = Survey.total(Class.new(Shape).new, 2)
moves("a cached class is freed") do
  20.times { use_a_passing_class }
  GC.start
end
