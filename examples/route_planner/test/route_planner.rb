assert("the cheapest route goes round dear ground") do
  terrain = RoutePlanner::Terrain.parse(%w[191 191 111])
  assert_equal 6, RoutePlanner.cost(terrain, 0, 0, 2, 0)
end

assert("there is no route through a wall") do
  terrain = RoutePlanner::Terrain.parse(["1#1", "1#1"])
  assert_nil RoutePlanner.cost(terrain, 0, 0, 2, 1)
end

assert("a ragged map is refused") do
  assert_raise_with_message(ArgumentError, "row 1 has 2 cells, not 3") { RoutePlanner::Terrain.parse(%w[111 11]) }
end

assert("the frontier gives cells in order of priority") do
  frontier = RoutePlanner::Frontier.new
  [5, 1, 4, 2, 3].each { |priority| frontier.add(priority * 10, priority) }
  assert_equal [10, 20, 30, 40, 50], Array.new(5) { frontier.take }
  assert_true frontier.empty?
end

assert("a random terrain depends only on its seed") do
  costs = [7, 7, 8].map do |seed|
    terrain = RoutePlanner::Terrain.random(8, 8, seed)
    Array.new(8) { |i| terrain.cost(i, i) }
  end
  assert_equal costs[0], costs[1]
  assert_not_equal costs[0], costs[2]
end
