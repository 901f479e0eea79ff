# This build only provides mrbc. With word boxing, it would cut two bits off Float literals.
MRuby::Build.new("host") do |conf|
  conf.toolchain
  conf.cc.flags = conf.cc.flags.flatten - %w[-g -O3]
  conf.cc.defines += %w[MRB_INT64 MRB_NO_BOXING]
  conf.build_mrbc_exec
  conf.disable_libmruby
  conf.disable_presym if conf.respond_to?(:disable_presym)
end
