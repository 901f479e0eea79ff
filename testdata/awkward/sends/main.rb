PLACES = %i[areas rescued by_name with_blocks through_methods down]

def recurse(depth) = depth == 0 ? 0 : 1 + recurse(depth - 1)

def everywhere(label)
  PLACES.each do |place|
    user = Sends::User.new
    Trial.each_way("#{label} #{place}", user, place) { [yield(user)] }
  end
end

everywhere("plain") { Awkward.new }
everywhere("a Float") { Awkward.new(2.5) }
everywhere("raises") { Awkward::Raises.new(ArgumentError) }
everywhere("sets an error") { Awkward::SetsError.new(ArgumentError) }
everywhere("wrapped") { Sends::Wrapped.new }
everywhere("collects") { Awkward::Collects.new }
growth = 0
everywhere("grows the stack") { Awkward::GrowsStack.new(growth += 9) }
everywhere("recurses") { Awkward::Continues.new(proc { |i| recurse(50) && i }) }
everywhere("pauses") { Awkward::Pauses.new } if Trial.fibers?
everywhere("extends") do |user|
  Awkward::Yields.new(proc { |i| user.shapes[i % 9].extend(Sends::Loud) && i })
end
everywhere("replaces classes") do |user|
  count = 0
  Awkward::Yields.new(proc do |i|
    user.shapes[1] = nil
    GC.start
    user.shapes[1] = Class.new([Sends::One, Sends::Two, Sends::Six][(count += 1) % 3]).new
    i
  end)
end

user = Sends::User.new
Trial.each_way("described", user, :described) { [] }
[1, 2.5, nil].each { |value| Trial.each_way("operators #{value}", user, :operators) { [value] } }
Trial.each_way("secrets", user, :secrets) { [] }
Trial.each_way("wrapped", user, :wrapped) { [Sends::Wrapped.new] }
user.shapes.each do |shape|
  [[], [1], [1, 2], [1, { scale: 5 }], (1..16).to_a].each do |list|
    [{}, { scale: 3 }, { other: 4 }].each do |keywords|
      Trial.show("fits #{shape.class} #{list} #{keywords}") { user.fits(shape, list, keywords) }
    end
  end
end
[*user.shapes.first(9), Awkward.new, 7, "text", [1], nil].each do |receiver|
  %i[sides name + secret act nothing size first missing block_given? __method__ local_variables initialize].each do |name|
    Trial.show("sent #{receiver.class} #{name}") { user.sent(receiver, name, 1) } unless name == :initialize && receiver.is_a?(Array)
  end
end
Trial.show("cyclic") do
  node = Sends::Node.new
  user.cyclic(node.items = [node])
end

# These come last, since native code stays off after them.
everywhere("redefines") do
  Awkward::Yields.new(proc { |i| Sends::Two.class_eval { def area(_, i) = i } && i })
end
everywhere("removes") do
  Awkward::Yields.new(proc do |i|
    [Sends::Five, Sends::Three].each { |owner| owner.remove_method(:area) rescue nil }
    Sends::User.define_method(:flush) {} # one VM keeps a removed method in its cache
    i
  end)
end
puts "the end"
