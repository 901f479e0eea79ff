PLACES = %i[
  in_loop inlined in_blocks deep through_classes in_initialize rescuing rescuing_below ensuring retrying under_loop holding
  between_builtins sharing in_closure under_c breaking returning catching after_hook interpolating
]
PLACES.delete(:catching) unless Kernel.respond_to?(:catch) || respond_to?(:catch, true)

def recurse(depth) = depth == 0 ? 0 : 1 + recurse(depth - 1)

def endless(depth) = endless(depth + 1) + 1

def orphan = proc { break 1 }

# Tries a device, which the block makes for an instance of Calls, in every place.
def everywhere(label)
  PLACES.each do |place|
    calls = Calls.new
    Trial.each_way("#{label} #{place}", calls, place) { [yield(calls, place)] }
    Trial.show("#{label} #{place}, state") { calls.state }
  end
end

def running(label, kinds = [Awkward::Yields], &tool)
  kinds.each { |kind| everywhere("#{kind} #{label}") { |calls, place| kind.new(proc { |i| tool.call(i, calls, place) }) } }
end

ALL_KINDS = [Awkward::Yields, Awkward::Sends, Awkward::Continues, Awkward::Protects]

everywhere("plain") { Awkward.new }
everywhere("a Float") { Awkward.new(2.5) }
everywhere("a String") { Awkward.new("text") }
everywhere("raises") { Awkward::Raises.new(ArgumentError) }
everywhere("stops") { Awkward::Raises.new(StopIteration) }
everywhere("sets an error") { Awkward::SetsError.new(ArgumentError) }
everywhere("exhausts") { Awkward::Exhausts.new }
everywhere("collects") { Awkward::Collects.new }
growth = 0
everywhere("grows the stack") { Awkward::GrowsStack.new(growth += 9) }

running("returns", ALL_KINDS) { |i| i + 1 }
running("raises", ALL_KINDS) { |i| raise "in round #{i}" }
running("raises a frozen error") { raise RuntimeError.new("cold").freeze }
running("recurses", ALL_KINDS) { recurse(60) }
running("overflows") { endless(0) } unless $mrbaot_gc_stress
running("enters again", ALL_KINDS) { |i, calls, place| Calls.new.__send__(place, Awkward.new) && i }
running("fails inside", ALL_KINDS) { |_, _, place| Calls.new.__send__(place, Awkward::Raises.new(TypeError)) && 1 }
running("looks back", ALL_KINDS) do |i, calls|
  raise "here"
rescue RuntimeError => error
  calls.seen << error.backtrace
  i
end
ALL_KINDS.each { |kind| everywhere("#{kind} an orphan") { kind.new(orphan) } }
running("throws inside", ALL_KINDS) { |i| throw :inside, i } if PLACES.include?(:catching)

running("drops") do |i, calls|
  calls.text = "öther".dup
  calls.list = [[i], 5, 6]
  calls.part = Calls::Part.new
  GC.start
  i
end
running("changes") do |i, calls|
  calls.text.replace("ü" * 40)
  calls.list.clear
  calls.table.delete(:a)
  9.times { |n| calls.instance_variable_set(:"@more#{n}", n) }
  i
end
running("freezes") { |i, calls| calls.text.freeze && calls.part.freeze && i }
running("extends") { |i, calls| calls.part.extend(Module.new { def scaled(*) = super + 100 }) && i }
running("adds a method") { |i, calls| calls.define_singleton_method(:twice) { |_, n| -n } && i }
running("assigns constants") do |i|
  step = Calls.__send__(:remove_const, :STEP)
  Calls.const_set(:STEP, step % 5 + 1)
  Calls.__send__(:remove_const, :NAMES)
  Calls.const_set(:NAMES, [step])
  GC.start
  Calls.new.holding(Awkward.new)
end

def leaving(kind, calls, place) = calls.__send__(place, kind.new(proc { |i| return [:returned, i] }))

ALL_KINDS.each do |kind|
  PLACES.each do |place|
    calls = Calls.new
    Trial.show("#{kind} returns past #{place}") { [leaving(kind, calls, place), calls.state] }
    next unless PLACES.include?(:catching)
    Trial.show("#{kind} throws past #{place}") { [catch(:out) { calls.__send__(place, kind.new(proc { throw :out, 7 })) }, calls.state] }
  end
end
Trial.show("breaks past") { Calls.new.with_own_block { |i| break i } }

if Trial.fibers?
  everywhere("pauses") { Awkward::Pauses.new }
  running("pauses", [Awkward::Yields, Awkward::Continues]) { |i| Fiber.yield(i) }
  everywhere("resumes") { Trial.resuming { |i| loop { i = Fiber.yield(i + 1) } } }
  everywhere("resumes to the end") { Trial.resuming { |i| i + 1 } }
  # mruby 3.1 crashes after an exception has ended a fiber that C resumed.
  everywhere("resumes itself") do |_, place|
    Trial.resuming { loop { Calls.new.__send__(place, Awkward::Pauses.new) rescue Fiber.yield(0) } }
  end
  running("transfers", [Awkward::Continues]) do |i|
    back = Fiber.current
    Fiber.new { back.transfer(i + 1) }.transfer
  end
end

calls = Calls.new
[[], [1], [1, 2], (1..20).to_a].each do |list|
  [{}, { a: 1 }].each { |keywords| Trial.each_way("arguments #{list} #{keywords}", calls, :arguments) { [Awkward.new, list, keywords] } }
  Trial.each_way("counts #{list}", calls, :counts) { [Awkward.new, list] }
end
Trial.each_way("too many", calls, :too_many) { [Awkward.new] }
Trial.each_way("frames", calls, :frames) { [5] }
everywhere("private") { Class.new(Awkward) { private :act }.new }

# These come last, since native code stays off after them.
running("redefines") do |i|
  Calls::Part.class_eval { def scaled(*) = 1 }
  i
end
running("removes") do |i|
  Calls.remove_method(:twice) rescue nil
  Calls.define_method(:flush) {} # one VM keeps a removed method in its cache
  i
end
puts "the end"
