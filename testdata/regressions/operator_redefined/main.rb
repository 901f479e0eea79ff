# Later VMs honour these redefinitions in their opcodes, and ask an object's == about itself. Earlier ones do neither.
results = -> { [OperatorRedefined.area(6, 7), OperatorRedefined.is_over(1.5, 1), OperatorRedefined.join("a", "b")] }
seen = [OperatorRedefined.reflexive, results.call]
[[Integer, :*], [Integer, :==], [Float, :>], [String, :+]].each do |owner, operator|
  owner.alias_method(:kept, operator)
  owner.define_method(operator) { |_| :redefined }
  seen << results.call
  owner.alias_method(operator, :kept)
end
p seen, results.call
