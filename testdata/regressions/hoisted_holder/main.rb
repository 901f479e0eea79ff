$notes = 0
3.times { try { HoistedHolder::Sub.new.run(nil, 4, "") } }
