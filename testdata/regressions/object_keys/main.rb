p ObjectKeys.grid(3), ObjectKeys.grid(7), ObjectKeys.halves(4)
[[{}, [1, 2, 3]], [{}, [11, 12]], [{}.freeze, [1]], [Hash.new(:none), (20..40).to_a]].each do |table, numbers|
  log = []
  begin
    p ObjectKeys.cells(table, numbers, log)
  rescue => e
    p e.class, e.backtrace
  end
  p log
end
