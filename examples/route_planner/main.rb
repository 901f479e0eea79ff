# Usage: mrbaot run examples/route_planner examples/route_planner/main.rb [ROUTES]
SIZE = 96
terrain = RoutePlanner::Terrain.random(SIZE, SIZE, 2027)

(ARGV[0] || 6).to_i.times do |i|
  start = i * 17 % SIZE
  goal = SIZE - 1 - start
  cost = RoutePlanner.cost(terrain, 0, start, SIZE - 1, goal)
  puts "(0, #{start}) to (#{SIZE - 1}, #{goal}): #{cost ? "costs #{cost}" : "no route"}"
end
