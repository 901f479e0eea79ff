module MovedMethods::Tools
  module_function :one
  singleton_class.const_set(:STEP, 10)
end
p Object.new.extend(MovedMethods::Tools).__send__(:one)

class MovedMethodsSub < MovedMethods::Middle
  private :list
end
p MovedMethodsSub.new.run
