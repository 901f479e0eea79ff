[[1, 2], [], [1, 2].freeze, nil, 7, :raise].each do |answer|
  p AskedSplats.spread(answer, 3), answer
rescue => error
  p error.class, error.backtrace
end
