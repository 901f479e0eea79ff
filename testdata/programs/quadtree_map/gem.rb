# Keeps a map's terrain and landmarks in quadtrees, then queries and rebuilds them.
# Leans on `Array.new(n) { ... }` with blocks that recurse and store, and on
# recursive walks over the structures they build.
module QuadtreeMap
  GROUNDS = [:water, :sand, :grass, :forest, :rock].freeze

  class Dice
    def initialize(seed)
      @state = seed
    end

    def roll(sides)
      @state = (@state * 3_001 + 12_347) % 262_133
      @state % sides
    end
  end

  class Square
    attr_reader :x, :y, :side

    def initialize(x, y, side)
      @x = x
      @y = y
      @side = side
    end

    def area
      side * side
    end

    # Quadrants are numbered in reading order.
    def quadrant(index)
      half = side / 2
      Square.new(x + index % 2 * half, y + index / 2 * half, half)
    end

    def quadrant_of(point)
      half = side / 2
      (point.x < x + half ? 0 : 1) + (point.y < y + half ? 0 : 2)
    end

    def contains?(point)
      point.x >= x && point.x < x + side && point.y >= y && point.y < y + side
    end

    def covers?(other)
      contains?(other) && other.x + other.side <= x + side && other.y + other.side <= y + side
    end

    def overlaps?(other)
      x < other.x + other.side && other.x < x + side &&
        y < other.y + other.side && other.y < y + side
    end

    def distance_to(point)
      gap(point.x, x) + gap(point.y, y)
    end

    private

    def gap(position, start)
      return start - position if position < start
      position < start + side ? 0 : position - (start + side - 1)
    end
  end

  class Point
    attr_reader :x, :y

    def initialize(x, y)
      @x = x
      @y = y
    end

    def distance_to(other)
      (x - other.x).abs + (y - other.y).abs
    end
  end

  # A square of terrain that is the same all over.
  class Patch
    attr_reader :ground

    def initialize(ground)
      @ground = ground
    end

    def child(_index)
      self
    end

    def node_count
      1
    end

    def ground_at(_point, _square)
      ground
    end

    def measure(square, areas)
      areas[ground] += square.area
    end

    def rotate
      self
    end

    def blur(_depth)
      self
    end

    def encode(codes)
      codes << GROUNDS.index(ground)
    end
  end

  # A square of terrain in four parts.
  class Split
    CODE = GROUNDS.size
    CLOCKWISE = [2, 0, 3, 1].freeze

    # Makes a single patch when the parts are all alike.
    def self.join(children)
      ground = children.first.ground
      alike = ground && children.all? { |child| child.ground == ground }
      alike ? children.first : new(children)
    end

    def initialize(children)
      @children = children
    end

    def ground
      nil
    end

    def child(index)
      @children[index]
    end

    def node_count
      @children.inject(1) { |count, child| count + child.node_count }
    end

    def ground_at(point, square)
      index = square.quadrant_of(point)
      child(index).ground_at(point, square.quadrant(index))
    end

    def measure(square, areas)
      @children.each_with_index { |child, index| child.measure(square.quadrant(index), areas) }
    end

    def rotate
      Split.new(Array.new(4) { |index| child(CLOCKWISE[index]).rotate })
    end

    # Drops the detail below a depth.
    def blur(depth)
      return child(0).blur(0) if depth == 0
      Split.join(Array.new(4) { |index| child(index).blur(depth - 1) })
    end

    def encode(codes)
      codes << CODE
      @children.each { |child| child.encode(codes) }
      codes
    end
  end

  class Terrain
    attr_reader :root, :bounds

    def self.generate(bounds, dice)
      new(grow(bounds.side, 50, dice), bounds)
    end

    def self.grow(side, height, dice)
      return Patch.new(GROUNDS[(height / 20).clamp(0, 4)]) if side == 1
      spread = side + 4
      children = Array.new(4) { grow(side / 2, height + dice.roll(spread * 2 + 1) - spread, dice) }
      Split.join(children)
    end

    def self.decode(codes)
      code = codes.shift
      return Patch.new(GROUNDS[code]) unless code == Split::CODE
      Split.new(Array.new(4) { decode(codes) })
    end

    def initialize(root, bounds)
      @root = root
      @bounds = bounds
    end

    def ground_at(point)
      root.ground_at(point, bounds)
    end

    def areas
      totals = Hash.new(0)
      root.measure(bounds, totals)
      totals
    end

    def rotate
      Terrain.new(root.rotate, bounds)
    end

    def blur(depth)
      Terrain.new(root.blur(depth), bounds)
    end

    def paint(brush, ground)
      Terrain.new(repaint(root, bounds, brush, Patch.new(ground)), bounds)
    end

    # The block chooses the ground wherever two patches meet.
    def overlay(other, &rule)
      Terrain.new(combine(root, other.root, &rule), bounds)
    end

    def thumbnail(size)
      scale = bounds.side / size
      Array.new(size) do |row|
        Array.new(size) { |column| ground_at(Point.new(column * scale, row * scale)) }
      end
    end

    private

    def repaint(node, square, brush, patch)
      return node unless brush.overlaps?(square)
      return patch if brush.covers?(square)
      children = Array.new(4) { |index| repaint(node.child(index), square.quadrant(index), brush, patch) }
      Split.join(children)
    end

    def combine(lower, upper, &rule)
      return Patch.new(rule.call(lower.ground, upper.ground)) if lower.ground && upper.ground
      Split.join(Array.new(4) { |index| combine(lower.child(index), upper.child(index), &rule) })
    end
  end

  # An index of landmarks, which splits wherever they crowd.
  class District
    CAPACITY = 4

    attr_reader :square

    # Each district adds itself to the directory as it is built.
    def initialize(square, landmarks, directory)
      @square = square
      directory << self
      if landmarks.size <= CAPACITY || square.side == 1
        @landmarks = landmarks
        @districts = []
      else
        groups = Array.new(4) { [] }
        landmarks.each { |landmark| groups[square.quadrant_of(landmark)] << landmark }
        @landmarks = []
        @districts = Array.new(4) { |index| District.new(square.quadrant(index), groups[index], directory) }
      end
    end

    def vacant?
      @landmarks.empty? && @districts.empty?
    end

    def each_within(window, &visitor)
      return unless window.overlaps?(square)
      @landmarks.each { |landmark| visitor.call(landmark) if window.contains?(landmark) }
      @districts.each { |district| district.each_within(window, &visitor) }
    end

    # The distance to the nearest landmark, or the limit if none is nearer.
    def nearest(point, limit)
      return limit if square.distance_to(point) >= limit
      @landmarks.each { |landmark| limit = [limit, landmark.distance_to(point)].min }
      home = square.quadrant_of(point)
      @districts.size.times { |turn| limit = @districts[home ^ turn].nearest(point, limit) }
      limit
    end
  end

  # Measures the borders between water and land.
  module Shoreline
    # The pairs of quadrants that touch, side by side and one above the other.
    ACROSS = [[0, 1], [2, 3]].freeze
    DOWN = [[0, 2], [1, 3]].freeze

    def self.within(node, side)
      return 0 if node.ground
      half = side / 2
      lengths = Array.new(4) { |index| within(node.child(index), half) }
      [ACROSS, DOWN].each do |pairs|
        pairs.each { |near, far| lengths << between(node.child(near), node.child(far), half, pairs) }
      end
      lengths.inject(:+)
    end

    def self.between(first, second, side, pairs)
      return shore?(first.ground, second.ground) ? side : 0 if first.ground && second.ground
      halves = pairs.map { |near, far| between(first.child(far), second.child(near), side / 2, pairs) }
      halves.inject(:+)
    end

    def self.shore?(ground, neighbour)
      (ground == :water) != (neighbour == :water)
    end
  end

  class World
    SIDE = 32
    SEASONS = 3

    attr_reader :checksum, :nodes_built

    def initialize(seed)
      @dice = Dice.new(seed)
      @bounds = Square.new(0, 0, SIDE)
      @terrain = Terrain.generate(@bounds, @dice)
      @camps = Array.new(90) { random_point }
      @checksum = 0
      @nodes_built = 0
    end

    def live_a_year
      SEASONS.times do
        weather
        migrate
        survey
      end
      save_and_load
    end

    def areas
      @terrain.areas
    end

    def shoreline
      Shoreline.within(@terrain.root, SIDE)
    end

    private

    def note(number)
      @checksum = (@checksum * 31 + number) & 0xffffff
    end

    def random_point
      Point.new(@dice.roll(SIDE), @dice.roll(SIDE))
    end

    def random_square
      corner = random_point
      Square.new(corner.x, corner.y, 2 + @dice.roll(7))
    end

    def weather
      4.times { @terrain = @terrain.paint(random_square, GROUNDS[@dice.roll(GROUNDS.size)]) }
      @terrain = @terrain.overlay(@terrain.rotate.blur(3)) do |ground, drift|
        ground == :grass && drift == :water ? :sand : ground
      end
      @nodes_built += @terrain.root.node_count
    end

    def migrate
      @camps = @camps.map { |camp| @terrain.ground_at(camp) == :grass ? camp : wander(camp) }
    end

    def wander(camp)
      Point.new((camp.x + @dice.roll(5) - 2) % SIDE, (camp.y + @dice.roll(5) - 2) % SIDE)
    end

    def survey
      directory = []
      index = District.new(@bounds, @camps, directory)
      @nodes_built += directory.size
      note(directory.count(&:vacant?))
      8.times do
        note(index.nearest(random_point, SIDE * 2))
        index.each_within(random_square) { |camp| note(camp.x * SIDE + camp.y) }
      end
    end

    def save_and_load
      codes = @terrain.root.encode([])
      codes.each { |code| note(code) }
      @terrain = Terrain.new(Terrain.decode(codes), @bounds)
      @terrain.thumbnail(8).each { |row| note(row.count(:water)) }
    end
  end
end
