p Records.total([]), Records.spread([])
if Records.const_defined?(:Reading)
  readings = Records.readings(30)
  p Records.total(readings), Records.total(readings), readings.last
end
if Records.const_defined?(:Place)
  places = Records.places(6)
  p Records.spread(places)
  Records::Place.alias_method(:y, :x)
  p Records.spread(places)
  begin
    Records.places(9)
  rescue ArgumentError => error
    p error.backtrace
  end
end
