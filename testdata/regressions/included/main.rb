included = Included.new
p included.level(2)
begin
  p included.late(1)
rescue NameError => e
  p e.class
end
n = 1
62.times do
  p included.same(n)
  n *= 2
rescue RangeError
  break
end
