def outcome
  yield
rescue => e
  [e.class, e.message, e.backtrace]
end

target = Rebinding.new
RebindingRules.new.rules.each do |rule|
  p Array.new(30) { outcome { target.evaluate(&rule) } }.last
  p Array.new(30) { |i| outcome { target.execute(i, &rule) } }.last
end
p target.singleton_methods, Rebinding.new.respond_to?(:defined_here)
p Array.new(30) { Rebinding.new.execute(1, &RebindingRules.new.keeper).call }.last
p Array.new(40) { outcome { target.until_large } }.values_at(0, 1, 39)
rules = RebindingRules.new
p Array.new(30) { [outcome { rules.call_returner(rules.returner) }, outcome { rules.return_at_once }] }.last
p outcome { target.evaluate }, outcome { target.execute(1) }
p Array.new(30) { outcome { target.source("secret = 7; @count") } }.last

target.singleton_class.const_set(:REBOUND_LIMIT, 4)
p target.evaluate(&RebindingRules.new.rules[3])
p Array.new(30) { |i| i.instance_exec(2) { |n| [self].map { |x| x * n } } }.last
