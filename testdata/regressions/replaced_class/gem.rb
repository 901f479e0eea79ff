class ReplacedClass
  STEP = 1

  def twice
    total = 0
    2.times { total += STEP }
    total
  end
end

module ReplacedClassWitness
  def self.next_of(n) = n + 1
end
