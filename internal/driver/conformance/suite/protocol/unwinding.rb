# raise, break, next, return and retry pass through native frames and C frames.
module Unwinding
  def self.find(count, wanted)
    count.times { |i| return i * 2 if i == wanted }
    :none
  end

  def self.stop(count) = count.times { |i| next if i < 2; break i + 10 }
  def self.through_c(n) = Harness.yield(n) { |i| return i + 1 }

  def self.each_of(count, log)
    count.times { |i| yield i }
  ensure
    log << :ensured
  end

  def self.retrying(limit)
    tries = 0
    begin
      tries += 1
      tries / (tries < limit ? 0 : 1)
    rescue ZeroDivisionError
      retry
    end
  end

  def self.rescuing(count)
    sum = 0
    count.times { |i| sum += 12 / (2 - i) }
  rescue ZeroDivisionError => error
    [sum, error]
  end

  def self.orphan = Proc.new { break 1 }
end

# The script.
try { [Unwinding.find(5, 3), Unwinding.find(2, 3), Unwinding.stop(5), Unwinding.stop(1), Unwinding.through_c(1)] }
log = []
try { [Unwinding.each_of(3, log) { |i| break i if i == 1 }, log] }
try { Unwinding.each_of(3, log) { raise "from the block" } }
try { [Unwinding.retrying(3), Unwinding.rescuing(2), Unwinding.rescuing(5), log] }
try { Unwinding.orphan.call }
