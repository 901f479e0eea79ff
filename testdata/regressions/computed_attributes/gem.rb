class ComputedAttributes
  DEFAULTS = { level: 1, step: 2 }
  DEFAULTS.each_key { |name| attr_accessor name }

  def initialize = DEFAULTS.each { |name, value| instance_variable_set(:"@#{name}", value) }

  def self.climb(settings, rounds)
    rounds.times { settings.level = settings.level + settings.step }
    settings.level
  end
end
