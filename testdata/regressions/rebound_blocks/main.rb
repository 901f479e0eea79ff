# A block inside instance_eval looks constants up from that object first.
STEP = 2
define = proc do
  on { |i| i * STEP }
  on { |i| [i].map { |n| n + STEP }.first }
end
tables = [ReboundBlocks::Table.new(&define), ReboundBlocks::Other.new(&define)]
p tables.map { |table| table.sum(50) }
tables[0].singleton_class.const_set(:STEP, 30)
p tables.map { |table| table.sum(50) }

def routes = ReboundBlocks::Table.new { on { |i| i - STEP } }
table = routes
p table.sum(50)
table.singleton_class.const_set(:STEP, 7)
p table.sum(50), routes.sum(50)
