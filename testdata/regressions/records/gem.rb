# Structs that take keywords, and Data, where the VM has them.
module Records
  Reading = Struct.new(:id, :value, keyword_init: true) if MRUBY_RELEASE_NO >= 40000
  # PicoRuby has a Data of its own, which takes no keywords.
  Place = Data.define(:x, :y) if Object.const_defined?(:Data) && Data.respond_to?(:define) && !Object.const_defined?(:PICORUBY_VERSION)

  def self.readings(count) = (1..count).map { |i| Reading.new(id: i, value: i * 2) }

  def self.total(readings) = readings.inject(0) { |sum, reading| sum + reading.id * (reading.value += 1) }

  def self.places(count) = (1..count).map { |i| i == 7 ? Place.new(i) : Place.new(x: i, y: -1) }

  def self.spread(places) = places.inject(0) { |sum, place| sum + place.x * place.y }
end
