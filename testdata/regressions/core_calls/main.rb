def t; p yield; rescue => e; p e.class; end
[0, 7, -7, 20, -0x3fffffff].each { |a| [0, 1, -1, 3, -3, 2.5].each { |b| t { CoreCalls.divide(a, b) } } }
["", "abc", "éaébé"].each do |s|
  %i[affixes frozen_text aliased edited part].each { |name| t { CoreCalls.__send__(name, s.dup) } }
end
[0, 1].each { |x| t { CoreCalls.frozen_object(x) }; t { CoreCalls.ends(x) } }

class Loud
  def ==(other) = (puts "=="; other == 2)
  def inspect = "loud"
end
searches = -> { [1, 2, "a", :a, nil, 1.0].each { |wanted| [[1, 2], [1, "a", :a, nil], [1, Loud.new]].each { |list| t { CoreCalls.search(list, wanted) } } } }
searches.call
class String
  def ==(other) = eql?(other) || other.equal?(:a)
  def [](*) = :redefined
end
searches.call
t { CoreCalls.part("abc") }
