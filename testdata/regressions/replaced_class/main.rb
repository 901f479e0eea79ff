copy = ReplacedClass.dup
copy.send(:remove_const, :STEP)
copy.const_set(:STEP, 5)
Object.send(:remove_const, :ReplacedClass)
ReplacedClass = copy
p ReplacedClass.new.twice
p ReplacedClassWitness.next_of(1)
