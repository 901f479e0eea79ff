MRuby::Gem::Specification.new("awkward-reader") do |spec|
  spec.license = "MIT"
  spec.author = "mrbaot"
  spec.summary = "C methods that look at the VM's frames, which native code must not call directly"
end
