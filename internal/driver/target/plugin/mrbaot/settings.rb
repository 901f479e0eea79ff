module Mrbaot
  # A value, and the place in a config or an mrbgem.rake that gave it.
  Setting = Struct.new(:value, :at)

  # The place as Go's diag.Position reads it.
  def self.position(location)
    { File: File.expand_path(location.path), Line: location.lineno }
  end

  # The form of mrbaot's other messages. Go's RakeFailure reads it back.
  def self.message(at, id, cause, fix)
    "#{at[:File]}:#{at[:Line]}: #{cause} [#{id}]\n  fix: #{fix}"
  end

  # Some trees define these names for a compiler of their own. The modules are prepended
  # and keep their values apart, so that such a tree never learns that a gem asked for AOT.
  module Settings
    module Build
      KEYWORDS = %i[gems app core compact spinel path flash_budget stats].freeze

      # Plain data only: mruby copies a build's instance variables with Marshal.
      attr_reader :mrbaot_options

      # A second call adds to the first, so a config may extend one that it loads.
      def aot(**given)
        at = Mrbaot.position(caller_locations(1, 1).first)
        mrbaot_check_call(given, block_given?, at)
        beside_config = ->(path) { File.expand_path(path, File.dirname(at[:File])) }

        options = @mrbaot_options ||= { gems: [], core: false, spinel: nil, flash_budget: nil, stats: [] }
        options[:at] = at if options[:at].nil? || given.key?(:flash_budget)
        options[:gems] += Array(given[:gems]).flatten.map { |name| { name: name.to_s, at: at } }
        options[:stats] += Array(given[:stats]).map(&beside_config)
        options.merge!(app: given[:app] && beside_config.call(given[:app].to_s), app_at: at) if given.key?(:app)
        options[:core] = !!given[:core] if given.key?(:core)
        options[:compact] = given[:compact].nil? ? nil : !!given[:compact] if given.key?(:compact)
        options[:flash_budget] = given[:flash_budget]&.to_s if given.key?(:flash_budget)

        spinel = (given[:spinel] || given[:path])&.to_s # path: is picoruby-aot's name for it
        return unless spinel

        options[:spinel] = File.file?(beside_config.call(spinel)) ? beside_config.call(spinel) : spinel
      end

      private

      def mrbaot_check_call(given, has_block, at)
        refuse = ->(cause, fix) { abort Mrbaot.message(at, "bad_setting", cause, fix) }
        keywords = KEYWORDS.map { |keyword| "#{keyword}:" }.join(" ")
        unknown = (given.keys - KEYWORDS).first
        refuse.call("conf.aot has no setting #{unknown}:", "use one of #{keywords}") if unknown
        refuse.call("conf.aot takes no block", "give it keywords: #{keywords}") if has_block
        refuse.call("path: is another name for spinel:", "give only one of them") if given[:spinel] && given[:path]
      end
    end

    module Specification
      %i[aot aot_include_widened aot_strict aot_types aot_entries].each do |name|
        define_method(name) { mrbaot_given[name]&.value }
        define_method("#{name}=") { |value| mrbaot_give(name, value) }
      end

      # This is the question that a tree's own compiler asks.
      def aot?
        false
      end

      # The list is kept, since callers append to it.
      def aot_exclude
        mrbaot_give(:aot_exclude, []) unless mrbaot_given.key?(:aot_exclude)
        mrbaot_given[:aot_exclude].value
      end

      def aot_exclude=(names)
        mrbaot_give(:aot_exclude, Array(names).flatten)
      end

      # mrbgem.rake's block runs only now, and must not undo what a config said with conf.gem(...).aot = ...
      def setup
        return super if @mrbaot_set_up

        @mrbaot_set_up = true
        from_config = mrbaot_given
        @mrbaot_given = {}
        super.tap { mrbaot_merge(from_config) }
      end

      # Each Setting, by its name.
      def mrbaot_given
        @mrbaot_given ||= {}
      end

      # Later settings win, except that lists of excluded methods add up.
      def mrbaot_merge(later)
        mrbaot_given.merge!(later) do |name, old, new|
          name == :aot_exclude ? Setting.new(old.value | new.value, new.at) : new
        end
      end

      def mrbaot_test_dependencies
        @mrbaot_test_dependencies ||= []
      end

      def mrbaot_settings
        excluded = mrbaot_given[:aot_exclude]
        {
          aot: !!aot,
          kept_out: aot == false,
          widened: !!aot_include_widened,
          strict: !!aot_strict,
          exclude: excluded ? excluded.value.flatten.map(&:to_s) : [],
          exclude_at: excluded&.at,
          entries: Array(aot_entries).flatten.map(&:to_s),
          entries_at: mrbaot_given[:aot_entries]&.at,
          types: aot_types && File.expand_path(aot_types, dir),
        }
      end

      private

      def mrbaot_give(name, value)
        mrbaot_given[name] = Setting.new(value, Mrbaot.position(caller_locations(2, 1).first))
      end
    end
  end
end
