# How the script runs trials. The suite's Ruby uses only what a VM without gems has.

$wanted = {}
ARGV.each { |name| $wanted[name] = true }

# Runs the block if the command line names it.
def trial(name)
  return unless $wanted.key?(name)
  Harness.start
  srand(1) if Object.const_defined?(:Random)
  yield
  Harness.finish(name)
end

# Reports what the block gives or raises.
def try
  Harness.note(yield)
rescue Exception => error
  Harness.note(error)
end

# Calls a probe once, and reports its result and then its operands, which it may have changed.
def try_case(probe, samples)
  operands = Harness.make(samples)
  Harness.given(operands)
  result = begin
    Probes.__send__(probe, *operands)
  rescue => error
    error
  end
  Harness.note(result)
  Harness.disturb(result)
  Harness.note(*operands)
end

def each_combination(lists, chosen = [], &block)
  return yield(chosen) if chosen.size == lists.size
  lists[chosen.size].each { |sample| each_combination(lists, chosen + [sample], &block) }
end

# Tries every combination of the operands' edges.
def try_edges(probe, *pools)
  each_combination(pools.map(&:edges)) { |samples| try_case(probe, samples) }
end

# Also tries each sample of each operand's sweep, with random partners, and with those that suit it.
def try_sweeps(probe, *pools)
  try_edges(probe, *pools)
  pools.each_with_index do |pool, position|
    pool.sweep.each do |sample|
      samples = pools.map(&:random)
      samples[position] = sample
      try_case(probe, samples)
    end
  end
  return unless pools.size == 2
  Pool.pairs(*pools).each { |pair| try_case(probe, pair) }
end

# Replaces an operator of the first operand's class and then tries a few cases, by a loop that needs no operator itself.
def try_redefined(probe, operator, *pools)
  cases = []
  each_combination(pools.map { |pool| pool.edges.first(4) }) { |samples| cases << Harness.make(samples) }
  try_case(probe, cases.first) # so that native code has run, and has to notice
  cases.first.first.class.define_method(operator) { |*| :redefined }
  while (operands = cases.shift)
    try_case(probe, operands)
  end
end
