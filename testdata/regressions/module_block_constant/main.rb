steps = ModuleBlockConstant::Steps
plain = Class.new { include steps }
own = Class.new { include steps }
own.const_set(:STEP, 10)
own.const_set(:NAMES, %w[x y])
own.const_set(:Array, Hash)
late = Class.new(plain)
objects = [plain.new, own.new, late.new, Object.new.extend(steps), Class.new(own).new]

show = lambda do
  p ModuleBlockConstant.call_all(objects.map(&:stepper), 1), ModuleBlockConstant.call_all(objects.map(&:namer), 1)
  p objects.map { |object| object.kind.call }, objects.map { |object| object.total([1, 2, 3]) }
end
3.times { show.call }
late.const_set(:STEP, 0.5)
plain.const_set(:NAMES, %w[p q])
3.times { show.call }
steps.send(:remove_const, :STEP)
steps.const_set(:STEP, 7)
3.times { show.call }
