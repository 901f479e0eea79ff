settings = ComputedAttributes.new
p ComputedAttributes.climb(settings, 50)
settings.step = 0.5
p ComputedAttributes.climb(settings, 3)
[settings.freeze, nil].each do |other|
  ComputedAttributes.climb(other, 1)
rescue => e
  p e.class
end
