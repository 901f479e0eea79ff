# mruby's default settings and gems, without its programs: the debugger would slow the VM down.
MRuby::Build.new do |conf|
  conf.toolchain

  if conf.respond_to?(:picoruby)
    conf.cc.defines += %w[PICORB_PLATFORM_POSIX MRB_TICK_UNIT=4 MRB_TIMESLICE_TICK_COUNT=3 MRB_INT64 MRB_NO_BOXING MRB_UTF8_STRING]
    conf.picoruby
    %w[mruby-posix minimum core].each { |name| conf.gembox name }
    %w[toplevel-ext object-ext numeric-ext kernel-ext string-ext array-ext hash-ext
       sprintf objectspace metaprog math pack binding eval].each do |name|
      conf.gem "#{MRUBY_ROOT}/mrbgems/picoruby-mruby/lib/mruby/mrbgems/mruby-#{name}"
    end
  else
    conf.compilers.each { |compiler| compiler.flags = compiler.flags.flatten - %w[-g -O3] + %w[-O2] }
    %w[stdlib stdlib-ext stdlib-io math metaprog].each { |name| conf.gembox name }
    conf.gem core: "mruby-compiler"
  end
end
