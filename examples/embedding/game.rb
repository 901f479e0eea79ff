# Scene, its WIDTH and HEIGHT, Sprite and Sprite#plot are the host's: see host.c.

class Spark < Sprite
  GRAVITY = 0.12
  DRAG = 0.995
  BOUNCE = -0.9

  attr_reader :bounces

  def initialize(x, y, dx, dy)
    @x = x
    @y = y
    @dx = dx
    @dy = dy
    @bounces = 0
  end

  def move(width, height)
    @dx *= DRAG
    @dy = @dy * DRAG + GRAVITY
    @x += @dx
    @y += @dy
    @dx *= BOUNCE if @x < 0.0 || @x > width
    return if @y < height

    @y = height - 1.0
    @dy *= BOUNCE
    @bounces += 1
  end

  def draw
    plot(@x.to_i, @y.to_i)
  end
end

class Swarm < Scene
  def initialize
    @sparks = Array.new(200) do |i|
      Spark.new(WIDTH / 2.0, HEIGHT / 4.0, Math.cos(i * 0.7) * 4.0, Math.sin(i * 1.3) * 3.0)
    end
    @width = WIDTH.to_f
    @height = HEIGHT.to_f
  end

  def update
    @sparks.each { |spark| spark.move(@width, @height) }
  end

  def update_and_draw
    @sparks.each do |spark|
      spark.move(@width, @height)
      spark.draw
    end
  end

  def report
    "#{@sparks.size} sparks, #{@sparks.inject(0) { |sum, spark| sum + spark.bounces }} bounces"
  end
end
