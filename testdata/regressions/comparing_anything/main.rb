def outcome
  yield
rescue => e
  [e.class, e.message, e.backtrace]
end

loose = ComparedLoosely.new
values = [1, 1.0, 2.5, 0 / 0.0, "(", :a, nil, true, [1, [2]], [1.0, [2]], { a: [1] }, { a: [1.0] }, 1..2, loose, Comparable]
p Array.new(12) { ComparingAnything.changes(values, values - [loose]) }.last, loose.asked
p Array.new(30) { ComparingAnything.marks(values) }.last, ComparingAnything.changes([loose], [loose])
p outcome { ComparingAnything.changes(values, [:bad]) }, outcome { ComparingAnything.changes([[loose], { a: loose }], [[:bad]]) }
p Array.new(40) { |i| ComparingAnything.shape([[4, 1], [[1], 2], { a: 1 }, 4, [4.0, 1]][i % 5]) }.last(5)

class Hash
  def ==(_other) = :table
end
p ComparingAnything.changes([{}, [{}]], [1, [{ b: 1 }]]), ComparingAnything.shape(0)
