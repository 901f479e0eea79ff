class Parent
  @@count = 100
end

class Child < Parent
  include ModuleVariable
end
p Child.new.twice
Child.new.bump
p [Parent.class_variable_get(:@@count), ModuleVariable.class_variable_get(:@@count)]
