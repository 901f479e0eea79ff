module IncludedEarly
  LEVEL = 3
end

module IncludedLate; end

class Included
  include IncludedEarly
  include IncludedLate

  def level(n) = n * LEVEL + Included::LEVEL

  def late(n) = n + LATE

  def same(n) = (n * 2).equal?(n * 2)
end

module IncludedLate
  LATE = 4
end
