# An exit makes the frames that the interpreter would have had, and native code takes them back.
module Frames
  def self.inner(n) = Harness.depth + n
  def self.middle(n) = inner(n + 1) * 2
  def self.failing(n) = 10 / n

  def self.outer(count)
    sum = 0
    count.times { |i| sum += middle(i) + failing(count - i - 2) }
    sum
  end

  def self.doubled(n, rounds)
    rounds.times { n += n }
    n
  end

  def self.recursive(n) = n == 0 ? Harness.depth : recursive(n - 1) + 1
end

# The script.
try { Frames.outer(1) }
try { Frames.outer(5) }
try { [Frames.doubled(1, 20), Harness.call(Frames, :doubled, 3, 4)] }
try { Frames.doubled(1, 70) }
try { Frames.doubled("ab", 2) }
try { Frames.recursive(60) }
