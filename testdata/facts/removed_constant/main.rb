def attempt
  p yield
rescue NameError => e
  p e.class
end

remove = false
callee = -> { Object.__send__(:remove_const, :LIMIT) if remove; 1 }
attempt { Lib.sum(2) }
attempt { Lib.after(callee, 2) }
remove = true
attempt { Lib.after(callee, 1) }
attempt { Lib.sum(2) }
