MRuby::Gem::Specification.new('constructs') do |spec|
  spec.license = 'MIT'
  spec.author = 'mrbaot'
  spec.aot = true
end
