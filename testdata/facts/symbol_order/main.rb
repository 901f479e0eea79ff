class Cfg
  def initialize; @hostname = "h"; @portnumber = 1; @username = "u"; @timeout_s = 3; @retries = 2; end
  def to_row; instance_variables.map { |n| instance_variable_get(n) }.join(","); end
  def first_method; end
  def second_method; end
  def third_method; end
end
puts Cfg.new.to_row
p Cfg.instance_methods(false)

class Clock
  def tick = 1
end

# A Symbol's id follows its number.
$probes = 0
def next_symbol = "a new name, number #{$probes += 1}".to_sym.object_id

p next_symbol
p Sum.to(10), next_symbol
p Sum.ticks(Clock.new, 10), next_symbol
p Sum.labels(2), next_symbol
p Sum.labels(9).map(&:object_id), next_symbol
p Sum.labels(9), Sum.sized(1), Sum.sized(2), next_symbol
p Sum.unused(3), next_symbol

p Object.constants, global_variables
[Object, NilClass].each { |c| p c.constants(false).size, c.instance_variables, c.class_variables, c.singleton_methods }
p nil.methods.size, NilClass.dup.constants(false)
