p ObjectWalk.next_of(1)
if Object.const_defined?(:ObjectSpace)
  lists = []
  ObjectSpace.each_object(Array) { |list| lists << list unless list.equal?(lists) }
  lists.each(&:inspect)
end
p :done
