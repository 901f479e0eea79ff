PLACES = %i[polling in_while seldom sharing guarded leaving]

def recurse(depth) = depth == 0 ? 0 : 1 + recurse(depth - 1)

def everywhere(label)
  PLACES.each do |place|
    waits = Waits.new
    Trial.each_way("#{label} #{place}", waits, place) { [yield(waits)] }
    Trial.show("#{label} #{place}, state") { [waits.seen, waits.kept&.call(1)] }
  end
end

everywhere("plain") { Awkward.new }
everywhere("a Float") { Awkward.new(2.5) }
everywhere("raises") { Awkward::Raises.new(ArgumentError) }
everywhere("stops") { Awkward::Raises.new(StopIteration) }
growth = 0
everywhere("grows the stack") { Awkward::GrowsStack.new(growth += 3) }
[Awkward::Yields, Awkward::Continues].each do |kind|
  everywhere("#{kind} recurses") { kind.new(proc { |i| recurse(40) && i }) }
  everywhere("#{kind} assigns") { |waits| kind.new(proc { |i| waits.kept&.call(0.5); i }) }
  everywhere("#{kind} waits") { |waits| kind.new(proc { |i| waits.pause(i) }) }
end

if Trial.fibers?
  everywhere("pauses") { Awkward::Pauses.new }
  PLACES.each do |place|
    Trial.show("by turns #{place}") do
      waits = Waits.new
      fibers = [Awkward.new, Awkward::Pauses.new].map { |device| Fiber.new { waits.__send__(place, device) } }
      values = []
      fibers.each { |fiber| values << fiber.resume(1) if fiber.alive? } while fibers.any?(&:alive?)
      values
    end
  end
end
puts "the end"
