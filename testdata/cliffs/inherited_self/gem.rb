# An inherited method, called on an instance of a subclass.
class State
  def initialize
    @pending = true
    @waiting = @holding = false
  end

  def ready? = !@holding && (@pending || !@waiting)
  def self.fresh = new.ready?
end
class Task < State
  def initialize
    super()
    @link = nil
  end

  def run = ready? ? 1 : 0
end
