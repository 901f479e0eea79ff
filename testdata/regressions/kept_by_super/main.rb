w = KeptBySuper::Walker.new
p w.total(4)
p w.kept.call(5)
