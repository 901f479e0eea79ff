subject = InnerClosure.new
odd = Class.new { def +(_) = 1; def *(_) = 2 }.new
[3, 2.5, odd].each { |n| p subject.in_local(n), subject.in_list(n), subject.in_receiver(n), subject.in_for(n) }
