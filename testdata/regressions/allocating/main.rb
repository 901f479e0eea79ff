first = Allocating.chain(150)
list = Array.new(40)
GC.start
4.times do |round|
  Allocating.renew(first, list, "round #{round}")
  Allocating.chain(300)
  p Allocating.digest(first, list)
end
