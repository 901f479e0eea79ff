MRuby::Build.new do |conf|
  conf.toolchain :gcc
  conf.compilers.each { |compiler| compiler.flags << "-O0" << "-g0" }
  conf.enable_cxx_abi
  %w[stdlib stdlib-ext stdlib-io math metaprog].each { |name| conf.gembox name }
end
