PLACES = %i[
  counter fresh_each_round one_for_all_rounds nested changing_types raising breaking orphaned returning in_lambda yielding
  recursive sorting in_hash
]

def recurse(depth) = depth == 0 ? 0 : 1 + recurse(depth - 1)

def everywhere(label)
  PLACES.each do |place|
    all = []
    closures = Closures.new
    Trial.each_way("#{label} #{place}", closures, place) do
      all.concat(closures.kept)
      closures.kept.clear
      [yield(closures)]
    end
    GC.start
    Trial.show("#{label} #{place}, seen") { closures.seen }
    all.each_with_index { |block, i| Trial.show("#{label} #{place}, kept #{i}") { closures.run(block, 3).then { |v| v.is_a?(Proc) || v } } }
  end
end

everywhere("plain") { Awkward.new }
everywhere("a Float") { Awkward.new(2.5) }
everywhere("raises") { Awkward::Raises.new(ArgumentError) }
everywhere("collects") { Awkward::Collects.new }
growth = 0
everywhere("grows the stack") { Awkward::GrowsStack.new(growth += 9) }
everywhere("recurses") { Awkward::Continues.new(proc { |i| recurse(50) && i }) }
[Awkward::Yields, Awkward::Continues].each do |kind|
  everywhere("#{kind} calls the first closure") do |closures|
    is_busy = false
    kind.new(proc do |i|
      next i if is_busy || closures.kept.empty?
      is_busy = true
      closures.kept.first.call(1)
      is_busy = false
      i
    end)
  end
end
everywhere("pauses") { Awkward::Pauses.new } if Trial.fibers?

closures = Closures.new
other = Closures::Other.new

# Tries one block in each way that a block can be run.
def run_in_all_ways(label, closures, other)
  Trial.show("#{label}, call") { yield.call(1) }
  Trial.show("#{label}, native call") { closures.repeat(yield) }
  Trial.show("#{label}, yield") { closures.each_below(3, &yield) }
  Trial.show("#{label}, mrb_yield") { Awkward.count_to(3, &yield) }
  Trial.show("#{label}, mrb_yield_cont") { Awkward.with(3, &yield) }
  Trial.show("#{label}, mrb_funcall") { Awkward.from_c(yield, :call, 3) }
  Trial.show("#{label}, instance_exec") { other.instance_exec(2, &yield) }
  Trial.show("#{label}, class_exec") { Closures::Other.class_exec(2, &yield) }
  Trial.show("#{label}, lambda") { closures.repeat(lambda(&yield)) }
  Trial.show("#{label}, dup") { closures.repeat(yield.dup) }
  Trial.show("#{label}, define_method") do
    Closures::Other.define_method(:installed, &yield)
    [other.installed(1), closures.call_installed(other)]
  end
  Trial.show("#{label}, Fiber") { Fiber.new(&yield).resume(1) } if Trial.fibers?
end

run_in_all_ways("reflective", closures, other) { closures.reflective(5) }
run_in_all_ways("break", closures, other) { closures.jumper(:break) }
run_in_all_ways("return", closures, other) { closures.jumper(:return) }
run_in_all_ways("forwarder", closures, other) { closures.forwarder { |i| i * 2 } }
run_in_all_ways("forwarder of nothing", closures, other) { closures.forwarder }
run_in_all_ways("blind forwarder", closures, other) { closures.blind_forwarder }

Trial.show("binding") do
  block = closures.reflective(5)
  block.binding.local_variable_set(:total, 2.5)
  [block.binding.local_variable_get(:hidden), closures.run(block, 1), block.binding.local_variable_get(:total)]
end
closures.with_parameters.each_with_index do |block, i|
  Trial.show("parameters #{i}") { [block.arity, block.lambda?, closures.call_in_all_ways(block)] }
end
Trial.show("equality") { closures.twins.then { |all| all.map { |a| all.map { |b| a == b } } } }
Trial.show("location") { closures.reflective(1).then { |block| [block.source_location, block.parameters] } }
Trial.each_way("endless", closures, :endless) { [] } unless $mrbaot_gc_stress
[Closures, Closures::Other, Class.new(Closures)].each_with_index do |owner, i|
  closures.install(owner, :installed)
  Trial.show("installed #{i}") { closures.call_installed(owner.new) }
end
[:succ.to_proc, 3.method(:+).to_proc, proc { |i| i }.curry, proc { |i| i } >> proc { |i| -i }].each_with_index do |block, i|
  Trial.show("foreign #{i}") { closures.repeat(block) }
end
puts "the end"
