# PicoRuby.wasm's settings, for its own VM or for mruby's.

# include mrbc.rb

MRuby::CrossBuild.new("wasm32") do |conf|
  conf.toolchain :clang
  conf.cc.command = conf.linker.command = "emcc"
  conf.archiver.command = "emar"
  conf.exts.executable = ".js"
  conf.linker.flags = []
  conf.cc.flags = %w[-std=gnu99]
  conf.cc.defines += %w[MRB_INT64 MRB_NO_BOXING MRB_32BIT MRB_UTF8_STRING]
  conf.ports :posix if conf.respond_to?(:ports)

  if conf.respond_to?(:picoruby)
    conf.cc.defines += %w[PICORB_PLATFORM_POSIX PICORB_PLATFORM_WASM MRB_TICK_UNIT=4 MRB_TIMESLICE_TICK_COUNT=1]
    conf.picoruby(alloc_estalloc: false)
    conf.gembox "mruby-posix"
    %w[mruby-compiler picoruby-require picoruby-machine picoruby-time].each { |name| conf.gem core: name }
    %w[toplevel-ext object-ext numeric-ext kernel-ext string-ext array-ext hash-ext
       sprintf objectspace metaprog math pack binding eval].each do |name|
      conf.gem "#{MRUBY_ROOT}/mrbgems/picoruby-mruby/lib/mruby/mrbgems/mruby-#{name}"
    end
  else
    conf.cc.flags += %w[-Os]
    conf.cc.defines += %w[NDEBUG]
    %w[stdlib stdlib-ext math metaprog].each { |name| conf.gembox name }
    conf.gem core: File.directory?("#{MRUBY_ROOT}/mrbgems/mruby-print") ? "mruby-print" : "mruby-io"
  end
end
