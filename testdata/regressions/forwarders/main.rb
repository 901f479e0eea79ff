def outcome
  yield
rescue => e
  [e.class, e.message, e.backtrace]
end

pipe = Forwarders.of_symbols
40.times { |i| p pipe.run(Dial.new(i * 7 - 100)) }
40.times do |i|
  next unless (made = [Forwarders.of_symbols, Forwarders.of_name(:doubled), Forwarders.new.of_method][i % 3]) && i > 35

  p made.steps.map { |step| [step.class, step.lambda?, step.arity] }
end
p pipe.steps[0] == pipe.steps[0], pipe.steps[0] == pipe.steps[1]

%i[failing overflowing hiding].each do |name|
  odd = Forwarders.__send__(name)
  p Array.new(30) { |i| outcome { odd.run(Dial.new(i)) } }.last(2)
end
p outcome { pipe.run(nil) }, outcome { Forwarders.of_name(nil).run(1) }, outcome { Forwarders.of_name("level") }.first
p Array.new(30) { |i| Forwarders.adding.run_with(Dial.new(i), 5) }.last, outcome { Forwarders.of_symbols.run_with(Dial.new(1), 5) }

held = Forwarders.new.of_method
30.times { |i| p [held.run(i), Forwarders.new.squares([i, 1.5])] if i % 10 == 9 || held.run(i) < 0 }
p outcome { held.run("text") }.first, outcome { held.run_with(1, 2) }.first

proxy = PassingOn.new(Behind.new)
p Array.new(40) { |i| outcome { Behind.use(proxy, i) } }.last(2)

class Dial
  def doubled = Dial.new(0)
end
p pipe.run(Dial.new(500))
