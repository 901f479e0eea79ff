p UndeclaredRegister.define(50) { |definer| definer.call }, UndeclaredRegister::Box.made
p UndeclaredRegister.redefine, UndeclaredRegister::Box.made
p UndeclaredRegister.define(50) { |definer| definer.call }, UndeclaredRegister::Box.made
