module Sum
  def self.to(n)
    sum = 0
    n.times { |i| sum += i }
    sum
  end

  # The VM makes each call to `tick`, so the loop runs a shadow and comes back by its hooks.
  def self.ticks(clock, n)
    sum = 0
    n.times { |i| sum += clock.tick + i }
    sum
  end

  # Some compilers leave these to be interned when the line runs.
  def self.labels(n)
    found = nil
    n.times { |i| found = i > 3 ? %i[a_late_label another_late_label] : %i[an_early_label] }
    found
  end

  # Nothing uses these, but they take their numbers.
  def self.unused(n)
    n.times { |i| "an_unused_name_#{i}".to_sym; :"another_unused_name_#{i}" }
    n
  end

  def self.sized(n) = %i[never_kept_one never_kept_two].size + n
end
