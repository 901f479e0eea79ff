include ModuleSuper
doubled = ModuleSuper.doubling(Meter.new(1))
late = Class.new(Meter)
items = [
  doubled, ModuleSuper.doubling(Base.new), Twice.new(2), Meter.new(3).extend(Tracing).extend(Doubling),
  ModuleSuper.doubling(Meter.new(4)).extend(Tracing), ModuleSuper.doubling(late.new(5))
]
late.include(Doubling) # now it is in that object's chain twice
[1, 2.5, 7].each { |n| p ModuleSuper.total(items, n) }
[60, 1 << 62, nil].each { |n| items.each { |item| p ModuleSuper.guarded(item, n).inspect[0, 200] } }
p ModuleSuper.sizes([ModuleSuper.doubling([1, 2]), ModuleSuper.doubling("abc".dup)])
p ModuleSuper.guarded(ModuleSuper.doubling(Object.new), 1).first
Meter.class_eval { def scale(n) = -n }
p ModuleSuper.total(items, 1)
