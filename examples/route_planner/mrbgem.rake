MRuby::Gem::Specification.new("route_planner") do |spec|
  spec.license = "MIT"
  spec.author = "The mrbaot authors"
  spec.summary = "Shortest routes over a grid of terrain costs"

  spec.aot = true if spec.respond_to?(:aot=)
end
