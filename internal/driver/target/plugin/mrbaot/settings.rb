module Mrbaot
  # Some trees define these names for a compiler of their own. The modules are prepended
  # and keep their values apart, so that such a tree never learns that a gem asked for AOT.
  module Settings
    module Build
      # Plain data only: mruby copies a build's instance variables with Marshal.
      attr_reader :mrbaot_options

      def aot(core: false, spinel: nil, flash_budget: nil, stats: nil)
        at = caller_locations(1, 1).first
        config = File.expand_path(at.path)
        @mrbaot_options = {
          core: !!core, spinel: spinel&.to_s, flash_budget: flash_budget&.to_s,
          stats: Array(stats).map { |path| File.expand_path(path, File.dirname(config)) },
          at: { File: config, Line: at.lineno },
        }
      end
    end

    module Specification
      %w[aot aot_include_widened aot_strict aot_types].each do |name|
        define_method(name) { instance_variable_get("@mrbaot_#{name}") }
        define_method("#{name}=") { |value| instance_variable_set("@mrbaot_#{name}", value) }
      end

      # This is the question that a tree's own compiler asks.
      def aot?
        false
      end

      def aot_exclude
        @mrbaot_exclude_at ||= caller_locations(1, 1).first
        @mrbaot_exclude ||= []
      end

      def aot_exclude=(names)
        @mrbaot_exclude_at = caller_locations(1, 1).first
        @mrbaot_exclude = Array(names).flatten
      end

      def mrbaot_test_dependencies
        @mrbaot_test_dependencies ||= []
      end

      def mrbaot_settings
        {
          aot: !!aot,
          kept_out: aot == false,
          widened: !!aot_include_widened,
          strict: !!aot_strict,
          exclude: (@mrbaot_exclude || []).map(&:to_s),
          exclude_at: @mrbaot_exclude_at && { File: File.expand_path(@mrbaot_exclude_at.path), Line: @mrbaot_exclude_at.lineno },
          types: aot_types && File.expand_path(aot_types, dir),
        }
      end
    end
  end
end
