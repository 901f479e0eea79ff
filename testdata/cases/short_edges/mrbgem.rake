MRuby::Gem::Specification.new('short_edges') do |spec|
  spec.license = 'MIT'
  spec.author = 'mrbaot'
  spec.aot = true
end
