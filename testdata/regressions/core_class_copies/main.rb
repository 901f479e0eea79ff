def instance_of_class(c)
  c.allocate
rescue TypeError, NoMethodError
  :refused
end

classes = [Array, Hash, String, Range, NilClass, FalseClass]
values = classes.map { |c| instance_of_class(Class.new(c)) }
values += [Array.dup.new, Hash.clone.new, String.dup.new, Class.new(Array.dup).new, Range.dup.new(1, 2)]
decorated = [1, 2]
def decorated.extra; end
values += [decorated, [3], {}, "", 1..2, proc {}, nil, false, Object.new]
2.times do
  p values.map { |x| CoreClassCopies.kind(x) }
  p values.map { |x| CoreClassCopies.answers(x) }
  p values.map { |x| CoreClassCopies.spread(x) }
  p values.map { |x| CoreClassCopies.size_of_array(x) }
  p CoreClassCopies.first_of_list
end
