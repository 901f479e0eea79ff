p RemovedBuiltin.next_of(1)
class String; remove_method :getbyte; end
p(("a".getbyte(0) rescue :removed))
p((RemovedBuiltin.first_byte("a") rescue :removed))
