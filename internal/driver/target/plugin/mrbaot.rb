# The mrbaot plugin for an unpatched mruby or PicoRuby tree.
#
#   build config:  require `mrbaot plugin`.chomp    and, inside a build,    conf.aot
#   mrbgem.rake:   spec.aot = true

return if defined?(Mrbaot::Settings)

require "json"
require_relative "mrbaot/settings"
require_relative "mrbaot/description"
require_relative "mrbaot/selection"
require_relative "mrbaot/unused_settings"
require_relative "mrbaot/alterations"
require_relative "mrbaot/summary"
require_relative "mrbaot/tasks"

module Mrbaot
  class << self
    # The mrbaot program, and the directory that holds its C runtime.
    attr_accessor :executable, :runtime_dir

    # True while an mrbaot command runs the build, and so does the compiling itself.
    attr_accessor :driven

    # Called when a build's gems are set up and in load order, before its library has a task.
    def attach(build)
      return if build.internal?

      selection = Selection.new(build)
      return if driven

      UnusedSettings.new(selection).report
      Tasks.new(selection).define if build.libmruby_enabled?
    end
  end

  module AfterGemCheck
    def check(build)
      super.tap { Mrbaot.attach(build) }
    end
  end

  module WithoutGems
    def define_rules
      super.tap { Mrbaot.attach(self) unless enable_gems? }
    end
  end
end

MRuby::Build.prepend(Mrbaot::Settings::Build, Mrbaot::WithoutGems, Mrbaot::Summary::Build)
MRuby::Gem::Specification.prepend(Mrbaot::Settings::Specification)
MRuby::Gem::List.prepend(Mrbaot::AfterGemCheck, Mrbaot::Selection::List)
MRuby::Command::Compiler.prepend(Mrbaot::Alterations::Compiler)
