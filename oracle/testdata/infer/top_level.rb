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
