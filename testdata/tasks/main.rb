# A compiled loop or recursion only ends here if another task gets to run.
[[:spin], [:dive, 60]].each do |call|
  worker = Worker.new
  stopper = Task.new { sleep_ms 30; worker.done = true }
  busy = Task.new { p worker.__send__(*call) }
  stopper.join
  busy.join
end

worker = Worker.new
log = []
other = Task.new { 3.times { |i| log << "other #{i}"; Task.pass } }
own = Task.new { log << worker.each_square(3) { |x| log << x; Task.pass; x } }
other.join
own.join
p log

p worker.each_square(3) { |x| sleep_ms 2; x + 1 }
p worker.each_square(3) { |x| result = nil; Task.new { result = x * 2 }.join; result }

queue = Task::Queue.new
Task.new { 3.times { |i| sleep_ms 2; queue.push(i) } }
p worker.each_square(3) { |x| x + queue.pop }
