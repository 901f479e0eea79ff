MRuby::Gem::Specification.new("awkward") do |spec|
  spec.license = "MIT"
  spec.author = "mrbaot"
  spec.summary = "C methods that do all that the VM lets them, short of looking at its frames"
  spec.cc.defines << "AWKWARD_FIBERS" if spec.build.gems.any? { |gem| gem.name == "mruby-fiber" }
end
