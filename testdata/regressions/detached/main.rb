def attempt
  p yield
rescue => e
  p e.class, e.backtrace.first(1)
end

# mruby 3.4 holds any two closures of one block equal, which compiled code may not.
first, second = [1, 2].map { |n| -> { n } }
compares_envs = first != second

maker = Detached::Maker.new
[1, 2, 2.5, 1 << 29, nil].each do |n|
  attempt { maker.adder(n).call(4) }
  attempt { maker.curried[n][0][2] }
  attempt { maker.applied(n, n).call(1) }
  attempt { up, read = maker.counter(n); up.call; up.call; read.call }
  attempt { maker.each_kept([1, 4, n], n) }
  attempt { maker.changed_later(n) }
  attempt { maker.in_loop(n) }
  attempt { maker.sometimes(n) }
  attempt { maker.failing(n).call }
  attempt { [maker.tagged(n).call, maker.doubled(n).call] }
  attempt { maker.adder(n) == maker.adder(n) } if compares_envs
  attempt { list = maker.cycle(n); [list.pop.call.equal?(list), maker.kept.pop.call] }
  attempt { maker.walked(n) }
  GC.start
  maker.kept.each { |closure| attempt { [closure.lambda?, closure.arity, closure.call] } }
  attempt { maker.leaving(n) }
  maker.kept.clear
end
attempt { maker.factorial.call(10) }
attempt { maker.sum(30) }
