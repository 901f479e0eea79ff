class LateSubclassStep < LateSubclass::Base
  def step = 5
end

class LateSubclassBetween < LateSubclass::Base
  def between?(low, high) = false
end

a = LateSubclassStep.new
p [a.warm, a.total]
b = LateSubclassBetween.new
p [b.warm, b.inside]
