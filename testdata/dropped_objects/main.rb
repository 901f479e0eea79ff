N = 40_000

def leave_on_the_stack(depth)
  return leave_on_the_stack(depth - 1) if depth > 0
  a = b = c = d = e = f = g = h = Array.new(N, 0)
  nil
end

def attempt(name)
  GC.start
  puts "#{name}: #{yield}"
rescue NoMemoryError
  puts "#{name}: NoMemoryError"
end

dropped = Dropped.new
attempt(:two_at_once) { [Array.new(N, 0), Array.new(N, 1)].size }
attempt(:local) { dropped.local(N) }
attempt(:each_round) { dropped.each_round(N) }
attempt(:before_a_loop) { dropped.before_a_loop(N) }
attempt(:in_a_callee) { dropped.in_a_callee(N) }
attempt(:given_to_a_builtin) { dropped.given_to_a_builtin(N) }
attempt(:scratch) { dropped.scratch(N) }
attempt(:argument) { dropped.argument(Array.new(N, 0), N) }
attempt(:bound_argument) { dropped.bound_argument(Array.new(N, 0)) }
attempt(:handed_on) { dropped.handed_on(nil, N, 6) }
attempt(:after_a_checkpoint) { dropped.after_a_checkpoint(N) }
attempt(:after_coming_back) { dropped.after_coming_back(N) }
attempt(:indexed) { dropped.indexed(N) }
attempt(:after_an_earlier_call) { leave_on_the_stack(0) || dropped.after_an_earlier_call(N) }
attempt(:after_a_deep_call) { leave_on_the_stack(9) || dropped.deep(N, 2) }
