tables = [HashSubclass::Loose.new, HashSubclass::Loose.new { |_, key| key == :c ? raise(KeyError, "no") : 5 }, HashSubclass::Loose.new.freeze]
tables.each do |table|
  [[:a, "b", :a], [:c, 1]].each do |keys|
    p table.count_up(keys)
  rescue => e
    p e.class, e.backtrace
  end
end
