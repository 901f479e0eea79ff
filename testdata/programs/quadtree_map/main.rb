rounds = (ARGV[0] || 2).to_i
areas = Hash.new(0)
nodes = 0
shoreline = 0
checksum = 0

rounds.times do |round|
  world = QuadtreeMap::World.new(round + 5)
  world.live_a_year
  world.areas.each { |ground, area| areas[ground] += area }
  nodes += world.nodes_built
  shoreline += world.shoreline
  checksum = (checksum * 31 + world.checksum) & 0xffffff
end

puts "rounds #{rounds}, nodes #{nodes}, shoreline #{shoreline}"
puts QuadtreeMap::GROUNDS.map { |ground| "#{ground} #{areas[ground]}" }.join(", ")
puts "checksum #{checksum}"
