p PartialStructs.sum(3)
2.times do
  [:whole, :celsius, :raw, :completed].each do |name|
    p PartialStructs.__send__(name, 4)
  rescue TypeError, NameError => e
    puts "#{e.class}: #{e.message}"
  end
end
