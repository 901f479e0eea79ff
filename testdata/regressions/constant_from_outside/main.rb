p ConstantFromOutside.sum(4)
[[:capped, 3], [:rescued, 3]].each do |name, n|
  begin
    p ConstantFromOutside.send(name, n)
  rescue NameError => e
    p e.class
  end
end
