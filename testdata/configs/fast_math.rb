# A VM whose own C does not keep to IEEE arithmetic.
MRuby::Build.new do |conf|
  conf.toolchain
  conf.cc.flags = %w[-std=gnu99 -O1 -ffast-math -DMRB_NO_BOXING]
  %w[sprintf math numeric-ext].each { |name| conf.gem core: "mruby-#{name}" }
  conf.gem core: File.directory?("#{MRUBY_ROOT}/mrbgems/mruby-print") ? "mruby-print" : "mruby-io"
end
