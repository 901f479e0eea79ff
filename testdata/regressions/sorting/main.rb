def attempt
  p yield
rescue => e
  p e.class
end

seed = 7
draw = ->(limit) { (seed = (seed * 75 + 74) % 65_537) % limit }
keys = [
  -> { draw[5] }, -> { draw[2] == 0 ? draw[5] : draw[10] / 2.0 }, -> { "k#{draw[5]}" }, -> { [-draw[3], "k#{draw[3]}"] },
  -> { [draw[2]] * draw[3] }, -> { draw[9] == 0 ? nil : draw[5] }, -> { draw[9] == 0 ? "k" : draw[5] }
]
[0, 1, 2, 9, 40].each do |count|
  keys.each do |key|
    list = Array.new(count) { |i| [key.call, i % 7] }
    attempt { Sorting.by(list) }
    attempt { Sorting.plain(list) }
    attempt { Sorting.plain(list.map(&:first)) }
  end
end
# Long enough to be partitioned, in the orders that are hard on a pivot.
orders = [->(i) { i }, ->(i) { -i }, ->(i) { 3 }, ->(i) { i % 10 }, ->(i) { [i, 300 - i].min }, ->(i) { draw[1000] - 500 }]
[17, 18, 300].each do |count|
  orders.each { |order| attempt { Sorting.plain(Array.new(count) { |i| order[i] }) } }
end
whole = Array.new(60) { draw[1000] }
attempt { Sorting.in_place(whole[5, 40]) + whole }
attempt { Sorting.in_place([2, 1].freeze) }
