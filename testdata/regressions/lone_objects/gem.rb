class LoneLamp
  WATTS = 40

  def initialize = @uses = 0
  def use = @uses += 1
  def label = "lamp #{use}"
end

module LoneDimming
  def dim(level) = level / 2
end

LoneObjects = LoneLamp.new
LoneObjects.extend(LoneDimming)

class << LoneObjects
  attr_accessor :level

  def label = super + "!"
  def kinds = [self.class, self.class.new.label, instance_of?(LoneLamp), is_a?(LoneDimming), dup.class]
  def watts = WATTS
end

def LoneObjects.fade(steps)
  steps.times { self.level = dim(level || 200) + use }
  level
end

# mruby 3.4 gives such a method the top level's visibility.
class << LoneObjects
  public :fade
end

def self.lone_step(n) = n % 2 == 0 ? n / 2 : 3 * n + 1

def self.lone_walk(n)
  steps = 0
  n, steps = lone_step(n), steps + 1 while n != 1
  steps
end

def lone_from_anywhere(n) = Array.new(n) { |i| lone_step(i) }
def lone_labels(lamps) = lamps.map { |lamp| lamp.label }
