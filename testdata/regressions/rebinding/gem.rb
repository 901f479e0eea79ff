REBOUND_LIMIT = 1

class Rebinding
  REBOUND_LIMIT = 2

  def initialize = @count = 0
  def bump(by) = @count += by
  def evaluate(&block) = instance_eval(&block)
  def execute(*arguments, &block) = instance_exec(*arguments, &block)
  def source(text, secret = 5) = instance_eval(text) + secret

  def until_large
    10.times { |i| instance_exec(i) { |n| return :returned if bump(n) > 1000 } }
    instance_eval { break :broken if @count % 2 == 1 }
  end
end

class RebindingRules
  REBOUND_LIMIT = 3

  def initialize = @count = -1
  def bump(_by) = :wrong_self

  def rules
    [
      proc { bump(2) },
      proc { |n| @count += n.is_a?(Integer) ? n : 1 },
      proc { [1, 2].map { |x| bump(x) } },
      proc { [REBOUND_LIMIT, [1].map { REBOUND_LIMIT }] },
      proc { -> { [@count, __method__] }.call },
      proc { @count * 0x1000_0000_0000_0000 },
      proc { raise ArgumentError, "count #{@count}" },
      proc { def defined_here = :here },
      ->(n) { n.class },
      :bump.to_proc
    ]
  end

  def returner = -> { [1].each { return :from_within } }
  def call_returner(returner) = returner.call
  def return_at_once = [returner_of(-> { [1].each { return :at_once } })]
  def returner_of(closure) = (@kept = closure).call
  def keeper = proc { |n| -> { [n.class, REBOUND_LIMIT] } }
end
