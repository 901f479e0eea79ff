# PicoRuby's settings for a Pico 2 W, for its own VM or for mruby's.

# include mrbc.rb

# An image has no driver for writing to flash, so PicoRuby's gems do without a file system.
MRuby::Gem::Specification.prepend(Module.new do
  def add_dependency(name, *requirements)
    super unless name == "picoruby-littlefs"
  end
end)

MRuby::CrossBuild.new("pico2_w") do |conf|
  conf.toolchain :gcc
  conf.cc.command = conf.linker.command = "arm-none-eabi-gcc"
  conf.archiver.command = "arm-none-eabi-ar"
  conf.linker.flags = []
  conf.cc.flags = %w[-std=gnu99 -fno-strict-aliasing -fno-unroll-loops -mslow-flash-data -fshort-enums]
  conf.cc.defines += %w[MRB_INT64 MRB_NO_BOXING MRB_32BIT MRB_UTF8_STRING MRB_USE_CUSTOM_RO_DATA_P MRB_LINK_TIME_RO_DATA_P]

  if conf.respond_to?(:picoruby)
    conf.cc.defines += %w[PICORB_PLATFORM_RP2 MRB_TICK_UNIT=1 MRB_TIMESLICE_TICK_COUNT=10 NO_CLOCK_GETTIME=1]
    conf.picoruby
    # In some versions of the allocator, a pool's header is not a multiple of 8 bytes on 32 bits, and the heap is
    # corrupt from the start. Its own assertion of that is compiled out. This processor needs only 4.
    allocator = Dir.glob("mrbgems/*/lib/estalloc/estalloc.c", base: MRUBY_ROOT).first
    is_misaligned = allocator && IO.popen(
      [conf.cc.command, "-DESTALLOC_ALIGNMENT=8", "-include", "#{MRUBY_ROOT}/#{allocator}", "-fsyntax-only", "-xc", "-"], "r+", err: %i[child out]
    ) do |compiler|
      compiler.write('_Static_assert(sizeof(MEMORY_POOL) % 8 == 0, "misaligned pool");')
      compiler.close_write
      compiler.read.include?("static assertion failed")
    end
    conf.cc.defines << "ESTALLOC_ALIGNMENT=4" if is_misaligned
    conf.gembox "minimum"
    %w[require machine picorubyvm time vfs].each { |name| conf.gem core: "picoruby-#{name}" }
    %w[toplevel-ext object-ext numeric-ext kernel-ext string-ext array-ext hash-ext
       sprintf objectspace metaprog error math pack binding eval].each do |name|
      conf.gem "#{MRUBY_ROOT}/mrbgems/picoruby-mruby/lib/mruby/mrbgems/mruby-#{name}"
    end
  else
    # PicoRuby adds these by itself. The profile turns the method cache off.
    conf.cc.flags += %w[-Os -finline-functions -fomit-frame-pointer -ffunction-sections -fdata-sections]
    conf.cc.defines += %w[NDEBUG MRB_CONSTRAINED_BASELINE_PROFILE MRB_HEAP_PAGE_SIZE=128]
    %w[stdlib stdlib-ext math metaprog].each { |name| conf.gembox name }
    conf.gem core: "mruby-print" if File.directory?("#{MRUBY_ROOT}/mrbgems/mruby-print")
  end
end
