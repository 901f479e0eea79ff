MRuby::Gem::Specification.new("pages") do |spec|
  spec.license = "MIT"
  spec.author = "test"
end
