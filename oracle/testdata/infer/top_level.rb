# The top level and class bodies have claims too, and their calls give methods their arguments.
class Lamp
  LEVELS = (0..3).map do |step| #=> step: Integer
    step / 3.0 #=> /: Float
  end

  def show(what) #=> what: Symbol
    what
  end
end

def scaled(value) #=> value: Float
  value
end

lamp = Lamp.new #=> new: Lamp
position = 0.0
lamp.show(:on) #=> show: Symbol
3.times do |frame| #=> frame: Integer
  position = scaled(position + Lamp::LEVELS[frame]) #=> position: Float; LEVELS: Array
  lamp #=> lamp: Lamp
end

# An object with methods of its own has a class of its own.
DESK = Lamp.new
def DESK.dim(level) = level #=> level: Float
DESK.dim(0.5) #=> dim: Float

# A macro's block that uses variables is taken to run on the class's instances.
class Till
  def self.on_sale(&block) = @handler = block
  def initialize = @items = {}
  def sell(&handler) = instance_exec(&handler)
  on_sale { @items } #=> @items: Hash
end
