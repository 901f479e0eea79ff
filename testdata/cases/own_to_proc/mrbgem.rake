MRuby::Gem::Specification.new('own_to_proc') do |spec|
  spec.license = 'MIT'
  spec.author = 'mrbaot'
  spec.aot = true
end
