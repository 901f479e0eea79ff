# What the script of every program may use.

# A number among the arguments shifts the heap by that many objects.
$padding = ARGV.map { |word| Array.new(word.to_i) { [] } }

def begin_program(name)
  return false unless ARGV.empty? || ARGV.include?(name)
  puts "== #{name}"
  $notes = $pokes = 0
  $kept = []
  true
end

def program(name)
  yield if begin_program(name)
end

# Like inspect, but with all of a Float's bits, without addresses, and with ivars in a fixed order.
def show(value, depth = 0)
  return "..." if depth > 3
  text =
    case value
    when Float then return value.nan? ? "NaN" : "#{value}/#{[value].pack("G").unpack("H*")[0]}"
    when nil, true, false, Numeric, Symbol, Module then return value.inspect
    when Proc then return value.lambda? ? "lambda" : "proc"
    when Range then return value.inspect
    when Exception then return "#{value.class}: #{value.message}"
    when String then "#{value.inspect}/#{value.size}"
    when Array then "[#{value.map { |element| show(element, depth + 1) }.join(", ")}]"
    when Hash then "{#{show(value.keys, depth)} => #{show(value.values, depth)}}"
    else
      names = unspied { value.instance_variables.map(&:to_s).sort }
      "<#{names.map { |name| "#{name}=#{show(value.instance_variable_get(name.to_sym), depth + 1)}" }.join(" ")}>"
    end
  "#{value.frozen? ? "frozen " : ""}#{value.class}#{text}"
end

def try
  puts show(yield)
rescue SystemStackError
  # The VM has one such error, which keeps its backtrace until the GC happens to clear it.
  puts "too deep"
rescue Exception => error
  puts "raised #{show(error)} at #{error.backtrace.inspect}"
end

# Like try, in a fiber if the VM has them.
def try_in_fiber(&block)
  return try(&block) unless Object.const_defined?(:Fiber)
  $fiber = Fiber.new { try(&block) }
  puts "paused with #{show($fiber.resume)}" while $fiber.alive?
  $fiber = nil
end

# Runs each lambda in a fiber, by turns.
def alternate(*lambdas)
  fibers = lambdas.map { |work| Fiber.new { try { work.call } } }
  until fibers.empty?
    $fiber = fibers.shift
    puts "paused with #{show($fiber.resume)}"
    fibers << $fiber if $fiber.alive?
  end
  $fiber = nil
end

# Takes a few values, and leaves the method that gives them unfinished.
def pull(enumerator)
  4.times { try { enumerator.next } }
end

# Like try, in a task. The two tasks wait for each other, so a preemption cannot reorder what they do.
def try_in_task(&block)
  $task = true
  task = Task.new { try(&block); $task = false }
  while $task
    if $paused
      puts "paused with #{show($paused[0])}"
      $paused = nil
    end
    Task.pass
  end
  task.join
end

def pause(value)
  Fiber.yield(value) if $fiber
  if $task
    Task.pass # raises under a C frame
    $paused = [value]
    Task.pass while $paused
  end
  value
end

# Replaces core methods with ones that count their calls, so that a skipped or repeated call shows.
def spy(owner, *names)
  $spied ||= 0
  names.each do |name|
    next unless owner.method_defined?(name)
    original = :"spied #{$spied += 1}"
    owner.alias_method(original, name)
    owner.define_method(name) do |*arguments, &block|
      $spied += 1
      __send__(original, *arguments, &block)
    end
  end
end

# For work that depends on the order of symbols, which may differ.
def unspied
  count = $spied
  yield
ensure
  $spied = count
end

# Some VMs raise where a value of another kind should only fail to match a pattern.
[Comparable, NilClass, Hash].each { |owner| owner.define_method(:deconstruct) { [] } }
[Comparable, NilClass, Array].each { |owner| owner.define_method(:deconstruct_keys) { |_| {} } }

def name_instances(*classes)
  classes.each { |owner| [:to_s, :inspect].each { |name| owner.define_method(name) { "an object" } } }
end

# The rest is bytecode for gems to call.

def note(value)
  puts "noted #{show(value)}" if ($notes += 1) < 60
  value
end

def after_pokes(count, &change)
  $pokes = count
  $change = change
end

def poke(value)
  $change.call if ($pokes -= 1) == 0
  pause(value)
end

def twice(value) = yield(yield(value))

def keep(&block)
  $kept << block if $kept.size < 6
  0
end

# The frames that made these blocks have ended.
def call_kept
  $kept.dup.each { |block| try { block.call(3) } }
end
