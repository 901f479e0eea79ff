# A VM for this computer with another build's settings and gems, for the conformance run.
require "json"

wanted = JSON.parse(<<'JSON')
# insert the settings
JSON

# A cross build may have named its own tools in these.
%w[CC CXX LD AR AS CFLAGS CXXFLAGS LDFLAGS ASFLAGS].each { |name| ENV.delete(name) }

MRuby::Build.new do |conf|
  conf.toolchain
  conf.cc.defines += wanted["defines"]

  if conf.respond_to?(:picoruby)
    conf.cc.defines += %w[PICORB_PLATFORM_POSIX MRB_TICK_UNIT=4 MRB_TIMESLICE_TICK_COUNT=3]
    conf.picoruby(alloc_estalloc: false) # its heap is of a fixed size, and is misaligned on 32 bits
    %w[mruby-posix minimum core].each { |name| conf.gembox name }
  end
  wanted["gems"].each { |dir| conf.gem dir }
  conf.compilers.each { |compiler| compiler.flags = compiler.flags.flatten.grep_v(/\A-(g|O)/) + %w[-O1] + wanted["flags"] }
end
