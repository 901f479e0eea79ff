require "did_you_mean"

module Mrbaot
  # Which gems of a build are compiled, once every setting has reached the gem that it is about.
  class Selection
    # Remembers every conf.gem. mruby keeps only the first of those that name one directory.
    module List
      def <<(spec)
        mrbaot_listed << spec
        super
      end

      def mrbaot_listed
        @mrbaot_listed ||= []
      end
    end

    attr_reader :build, :description

    # The listings whose gem is not in the build after all, such as one that a namesake replaced.
    attr_reader :lost

    def initialize(build)
      @build = build
      @description = Description.new(build)
      @lost = []
      (build.gems.mrbaot_listed - build.gems.to_a).each { |dropped| adopt(dropped) }
      options[:gems].each { |named| ask_for(named[:name], named[:at]) } if active?
      check_app if app
    end

    def options
      build.mrbaot_options
    end

    # Whether the build compiles anything that asks for it.
    def active?
      !!options && build.libmruby_enabled? && !description.femtoruby?
    end

    def core?
      active? && options[:core]
    end

    def wanted?(spec)
      return spec.aot unless spec.aot.nil?

      core? && description.bundled?(spec)
    end

    def gems
      return [] unless active?

      build.gems.select { |spec| wanted?(spec) && [*spec.rbfiles].flatten.any? }
    end

    # The path of the script to build in, or nil.
    def app
      options[:app] if active?
    end

    # What `require` calls the app.
    def app_name
      File.basename(app, ".rb")
    end

    # The gems that are compiled as far as the app reaches them. Go's pipeline.mayBeReached agrees.
    def gems_for_app
      return [] unless app

      build.gems.select { |spec| spec.aot.nil? && !description.bundled?(spec) && [*spec.rbfiles].flatten.any? }
    end

    private

    def check_app
      refuse = ->(cause, fix) { abort Mrbaot.message(options[:app_at], "bad_setting", cause, fix) }
      refuse.call("app: names #{app}, which is not a file", "give the script's path, relative to the config") unless File.file?(app)
      refuse.call("app: needs a build with gems", "add one, or use mrbaot embed") unless build.enable_gems?

      identifier = Mrbaot.identifier(app_name)
      namesake = build.gems.find { |spec| Mrbaot.identifier(spec.name) == identifier || description.feature(spec) == app_name }
      refuse.call("the app and the gem #{namesake.name} would both be #{app_name}", "rename the script") if namesake
    end

    def adopt(dropped)
      kept = build.gems.find { |spec| File.identical?(spec.dir, dropped.dir) }
      return @lost << dropped unless kept

      kept.mrbaot_merge(dropped.mrbaot_given)
      block = dropped.build_config_initializer
      stand_in_for(kept).instance_eval(&block) if block
    end

    # A copy that shares only its AOT settings with the gem. So the rest of a block
    # that mruby has dropped has no more effect than it has without the plugin.
    def stand_in_for(spec)
      shared = spec.mrbaot_given
      spec.clone.tap do |copy|
        copy.instance_variables.each do |name|
          value = copy.instance_variable_get(name)
          is_mutable = [Array, Hash, String, MRuby::Command].any? { |kind| value.is_a?(kind) }
          copy.instance_variable_set(name, value.clone) if is_mutable && !value.equal?(shared)
        end
      end
    end

    def ask_for(name, at)
      spec = build.gems[name]
      abort Mrbaot.message(at, "unknown_gem", "gems: names #{name}, which is not in the build #{build.name}", fix_for(name)) unless spec
      if spec.aot == false
        refusal = spec.mrbaot_given[:aot].at
        abort Mrbaot.message(at, "bad_setting", "gems: names #{name}, but #{refusal[:File]}:#{refusal[:Line]} says spec.aot = false",
                             "take it out of gems:, or overrule that with conf.gem(...) { |spec| spec.aot = true }")
      end
      spec.mrbaot_merge(aot: Setting.new(true, at))
    end

    def fix_for(unknown)
      names = build.gems.map(&:name).sort
      near = names.find { |name| name.end_with?("-#{unknown}") }
      near ||= DidYouMean::SpellChecker.new(dictionary: names).correct(unknown).first
      near ? "did you mean #{near}?" : "add it with conf.gem; the build has #{names.empty? ? "no gems" : names.join(", ")}"
    end
  end
end
