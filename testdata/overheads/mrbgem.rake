MRuby::Gem::Specification.new("overheads") do |spec|
  spec.license = "MIT"
  spec.author = "mrbaot"
end
