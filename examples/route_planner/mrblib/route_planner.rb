# Plans routes for a rover over a grid whose cells each cost from 1 to 9 to enter.
module RoutePlanner
  class Terrain
    WALL = 0

    attr_reader :width, :height

    # Reads a map in which a digit is a cost and "#" is a wall.
    def self.parse(rows)
      terrain = new(rows[0].bytesize, rows.size)
      rows.each_with_index do |row, y|
        raise ArgumentError, "row #{y} has #{row.bytesize} cells, not #{terrain.width}" if row.bytesize != terrain.width

        terrain.width.times do |x|
          byte = row.getbyte(x)
          terrain.set(x, y, byte >= 49 && byte <= 57 ? byte - 48 : WALL)
        end
      end
      terrain
    end

    # The same seed always gives the same terrain.
    def self.random(width, height, seed)
      terrain = new(width, height)
      height.times do |y|
        width.times do |x|
          seed = (seed * 75 + 74) % 65_537
          terrain.set(x, y, seed % 7 == 0 ? WALL : 1 + (seed >> 4) % 9)
        end
      end
      terrain
    end

    def initialize(width, height)
      @width = width
      @height = height
      @costs = Array.new(width * height, 1)
    end

    def set(x, y, cost)
      @costs[y * @width + x] = cost
    end

    def cost(x, y)
      return WALL if x < 0 || y < 0 || x >= @width || y >= @height

      @costs[y * @width + x]
    end
  end

  # A binary heap of cells, the one with the lowest priority first.
  class Frontier
    def initialize
      @priorities = []
      @cells = []
      @size = 0
    end

    def empty?
      @size == 0
    end

    def add(cell, priority)
      slot = @size
      @size += 1
      while slot > 0
        parent = (slot - 1) >> 1
        break if @priorities[parent] <= priority

        place(slot, @cells[parent], @priorities[parent])
        slot = parent
      end
      place(slot, cell, priority)
    end

    def take
      best = @cells[0]
      @size -= 1
      cell = @cells[@size]
      priority = @priorities[@size]
      slot = 0
      while (child = slot * 2 + 1) < @size
        child += 1 if child + 1 < @size && @priorities[child + 1] < @priorities[child]
        break if priority <= @priorities[child]

        place(slot, @cells[child], @priorities[child])
        slot = child
      end
      place(slot, cell, priority)
      best
    end

    private

    def place(slot, cell, priority)
      @cells[slot] = cell
      @priorities[slot] = priority
    end
  end

  # An A* search towards one goal.
  class Search
    UNSEEN = -1

    def initialize(terrain, goal_x, goal_y)
      @terrain = terrain
      @goal_x = goal_x
      @goal_y = goal_y
      @spent = Array.new(terrain.width * terrain.height, UNSEEN)
      @frontier = Frontier.new
    end

    # The cost of the cheapest route from a cell to the goal, or nil if walls are in the way.
    def cost_from(start_x, start_y)
      width = @terrain.width
      @spent[start_y * width + start_x] = 0
      @frontier.add(start_y * width + start_x, 0)
      until @frontier.empty?
        cell = @frontier.take
        x = cell % width
        y = cell / width
        spent = @spent[cell]
        return spent if x == @goal_x && y == @goal_y

        visit(x + 1, y, spent)
        visit(x - 1, y, spent)
        visit(x, y + 1, spent)
        visit(x, y - 1, spent)
      end
      nil
    end

    private

    def visit(x, y, spent)
      step = @terrain.cost(x, y)
      return if step == Terrain::WALL

      cell = y * @terrain.width + x
      total = spent + step
      known = @spent[cell]
      return if known != UNSEEN && known <= total

      @spent[cell] = total
      @frontier.add(cell, total + (x - @goal_x).abs + (y - @goal_y).abs)
    end
  end

  def self.cost(terrain, start_x, start_y, goal_x, goal_y)
    Search.new(terrain, goal_x, goal_y).cost_from(start_x, start_y)
  end
end
