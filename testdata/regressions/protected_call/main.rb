try { ProtectedCall.new.peek }
