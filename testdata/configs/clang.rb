MRuby::Build.new do |conf|
  conf.toolchain :clang
  conf.cc.flags << "-O1" << "-g0"
  %w[stdlib stdlib-ext stdlib-io math metaprog].each { |name| conf.gembox name }
end
