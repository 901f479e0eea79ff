# Proc#binding is private on some VMs.
def show(closure)
  return p(closure.class) unless closure.respond_to?(:binding)
  scope = closure.__send__(:binding)
  names = scope.local_variables.sort
  p names.map { |name| value = scope.local_variable_get(name); [name, Proc === value ? :proc : value] }
  p scope.receiver.class, scope.eval("[__method__, block_given?]")
end

def assign(closure, name, value)
  closure.__send__(:binding).local_variable_set(name, value) if closure.respond_to?(:binding)
end

maker = WholeClosures.new
[1, 4, 1 << 40].each do |n|
  closure = maker.returned(n)
  GC.start
  show(closure)
  assign(closure, :n, 10)
  p closure.call, maker.one_of_several(:sum, [n])
  show(maker.one_of_several(:later, [n], 5, scale: 3))
  show(maker.one_of_several(:later, [n]) { })
  p maker.stored(n) { }
  show(maker.kept)
  show(maker.curried(n))
  show(maker.curried(n).call(2))
  p maker.read_afterwards(n, ->(given) { assign(given, :n, :assigned) })
  p maker.passed_last(n, ->(given) { assign(given, :n, :assigned); given.call })
  first, second = maker.pair(n)
  assign(first, :n, 7)
  p second.call
end
p maker.sum(30)
