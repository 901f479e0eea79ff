if Object.const_defined?(:Struct)
  try = lambda do |&block|
    p block.call
  rescue => e
    p e.class
  end
  p StructAliases.distances(40).last
  StructAliases::Point.alias_method :x, :x=
  try.call { StructAliases.read(1) }
  Struct.alias_method :initialize, :initialize_copy
  try.call { StructAliases.make(1) }
end
p StructAliasesWitness.next_of(1)
