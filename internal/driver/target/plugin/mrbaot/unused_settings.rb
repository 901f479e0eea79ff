module Mrbaot
  # Names each setting that has no effect on a build, and why. These are warnings:
  # a gem may be shared between builds, and a config may turn conf.aot on and off.
  class UnusedSettings
    GLOB_CHARACTERS = /[\[\]{}*?\\]/

    def initialize(selection)
      @selection = selection
      @build = selection.build
      @options = selection.options
    end

    def report
      return report_inactive_build unless @selection.active?

      @selection.lost.each { |spec| report_lost(spec) }
      @build.gems.each { |spec| report_gem(spec) }
      report_options
    end

    private

    def say(at, cause, fix)
      warn Mrbaot.message(at, "unused_setting", cause, fix)
    end

    # The gem's settings that ask for something, by name.
    def requests(spec)
      spec.mrbaot_given.select { |_, setting| setting.value && setting.value != [] }
    end

    def report_inactive_build
      if @options.nil?
        report_missing_conf_aot
      elsif @build.libmruby_enabled?
        say(@options[:at], "conf.aot has no effect on #{@build.name}, a FemtoRuby build", "use a build that says conf.picoruby")
      else
        say(@options[:at], "conf.aot has no effect on #{@build.name}, which builds no libmruby", "move it to a build that does")
      end
    end

    def report_missing_conf_aot
      asking = @build.gems.reject { |spec| spec.aot == false || requests(spec).empty? }
      return if asking.empty?

      say(requests(asking.first).values.first.at,
          "the build #{@build.name} has no conf.aot, so nothing of #{asking.map(&:name).join(", ")} is compiled",
          "add conf.aot to that build")
    end

    def report_lost(spec)
      name, setting = requests(spec).first
      return unless setting

      say(setting.at, "spec.#{name} has no effect, since the gem in #{spec.dir} was removed from the build or replaced",
          "give the setting to the gem that the build uses")
    end

    def report_gem(spec)
      name, setting = requests(spec).first
      return if setting.nil? || spec.aot == false || @selection.gems.include?(spec)

      if !@selection.wanted?(spec)
        say(setting.at, "spec.#{name} has no effect, since #{spec.name} is not compiled", "add spec.aot = true")
      elsif spec.dir.match?(GLOB_CHARACTERS)
        say(setting.at, "mruby finds no Ruby file of #{spec.name}, since it takes the path #{spec.dir} for a pattern",
            "move the gem to a path without any of [ ] { } * ? \\")
      else
        say(setting.at, "#{spec.name} has no Ruby file to compile", "put its Ruby under mrblib, or list it in spec.rbfiles")
      end
    end

    def report_options
      at = @options[:at]
      gems = @selection.gems
      if gems.empty? && !@selection.core? && !@selection.app
        say(at, "conf.aot finds no gem to compile in the build #{@build.name}", "name some with gems:, or give them spec.aot = true")
        return
      end
      if @options[:stats].any? && !@options[:flash_budget]
        say(at, "stats: has no effect without flash_budget:", "add a budget; to record counts, define MRBAOT_STATS instead")
      end
      has_other_types = ->(spec) { spec.aot_types || @selection.description.bundled?(spec) }
      return unless @options[:spinel] && !@selection.app && gems.all?(&has_other_types)

      say(at, "Spinel is not asked, since each compiled gem has spec.aot_types or is mruby's own", "remove spinel:")
    end
  end
end
