# The loops of a top level, whose locals other code shares.
def recurse(depth) = depth == 0 ? 0 : 1 + recurse(depth - 1)

sum = 0
scale = 1.5
device = nil
add = ->(by) { sum += by }
devices = [
  Awkward.new, Awkward.new(2.5), Awkward::Raises.new(ArgumentError), Awkward::SetsError.new(ArgumentError),
  Awkward::Collects.new, Awkward::GrowsStack.new(40), Awkward::Yields.new(add), Awkward::Sends.new(add), Awkward::Continues.new(add),
  Awkward::Yields.new(proc { |i| recurse(70) }), Awkward::Yields.new(proc { |i| scale = i * 1.5 }), Awkward::Protects.new(proc { raise "dropped" }),
  Awkward::Yields.new(proc { |i| device = Awkward.new(7); i }), Awkward::Yields.new(proc { |i| Object.const_set(:"LATE#{i}_#{sum.to_i}", i); i })
]
devices << Trial.resuming { |i| loop { i = Fiber.yield(sum += 1) } } if Trial.fibers?
kept = []

index = 0
while index < devices.size
  device = devices[index]
  index += 1
  sum = i = 0
  begin
    while i < 12
      sum += 3
      scale += device.act(i)
      i += 1
    end
  rescue StandardError => error
    puts Trial.describe(error)
  end
  p [index, i, sum, scale]
end

devices.each do |one|
  device = one
  sum = 0
  9.times do |round|
    own = round
    kept << -> { own += sum } if round == 4
    sum += 1
    own += device.act(round)
  end
  p [sum, scale]
rescue StandardError => error
  puts Trial.describe(error)
end
p kept.map(&:call)

found = Awkward.count_to(50) do |round|
  sum += round
  break round if sum > 300
end
p [found, sum]

# A loop that defines what a later one uses.
3.times { |n| Object.define_method(:"late#{n}") { |x| x + n + sum } }
total = 0
20.times { |n| total += late0(n) + late2(n) + add.call(1) }
p total

for outer in 0..3
  for inner in 0..outer
    total += Awkward::Continues.new(proc { |i| outer * 100 + inner }).act(inner)
  end
end
p [outer, inner, total]

begin
  i = 0
  total += devices[2].act(i += 1) while i < 9
rescue StandardError => error
  puts Trial.describe(error)
ensure
  p [i, total]
end
puts "the end"
