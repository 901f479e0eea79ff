# Blocks share their variables with their frames: across exits, after the frame has ended, and as the stack grows.
module Environments
  def self.counter(count)
    [-> { count += 1 }, -> { count }]
  end

  def self.nested(rows)
    total = 0
    rows.times do |row|
      seen = row
      2.times { |column| total += Harness.yield(column) { |c| seen += c } }
      total += seen
    end
    total
  end

  def self.fresh(count)
    kept = []
    count.times { |i| kept << -> { i } }
    kept.map(&:call)
  end

  def self.twice(n) = yield(yield(n))
  def self.passing(n, &block) = twice(n, &block)
  def self.deeper(n, &block) = n == 0 ? yield : deeper(n - 1, &block)

  def self.growing
    count = 1
    deeper(50) { count += 1 }
    count
  end
end

# The script.
try do
  add, read = Environments.counter(5)
  GC.start
  [add.call, add.call, read.call]
end
try { Environments.nested(3) }
try { Environments.fresh(3) }
try { Environments.passing(2) { |n| n * n } }
try { Environments.twice(2) }
try { Environments.growing }
