def outcome
  yield
rescue => e
  [e.class, e.message, e.backtrace]
end

p Array.new(30) { |i| LoneObjects.fade(i % 4) }.last(2), Array.new(30) { LoneObjects.kinds }.last
p Array.new(30) { outcome { LoneObjects.watts } }.last
p Array.new(30) { |i| lone_walk(i + 1) }.last(3), Array.new(30) { lone_from_anywhere(3) }.last
p outcome { 5.__send__(:lone_from_anywhere, 2) }.first

copy = LoneObjects.clone
p Array.new(30) { outcome { lone_labels([LoneLamp.new, LoneObjects, copy]) } }.last, copy.fade(2), lone_labels([LoneObjects])

def LoneObjects.use = 1000
def self.lone_step(n) = n - 1
p LoneObjects.fade(1), lone_walk(9), copy.fade(1)
