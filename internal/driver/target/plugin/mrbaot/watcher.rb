module Mrbaot
  # Notes what configs and gems ask of the file system while an mrbaot command runs rake,
  # so that the command knows when rake's answer has gone stale.
  module Watcher
    GLOB_CHARACTERS = /[\[\]{}*?\\]/

    # Directories of code that is neither the user's nor the tree's.
    LIBRARIES = [
      File.dirname(__dir__), "<internal:", *Gem.path,
      *RbConfig::CONFIG.values_at("rubylibprefix", "rubyarchdir", "vendordir", "vendorarchdir").compact
    ].freeze

    # Files whose content was used, and directories that were listed.
    READ = []

    # The paths that each pattern matched, by its directory and the rest of it.
    GLOBS = {}

    class << self
      def escape(path)
        path.gsub(GLOB_CHARACTERS) { |character| "\\#{character}" }
      end

      # Parts a pattern into the longest start of it that is a directory's very name, and the rest.
      def split(pattern, base)
        directory = pattern
        loop do
          parent = File.dirname(directory)
          break if parent == directory

          directory = parent
          break if File.directory?(File.expand_path(directory, base))
        end
        return [".", pattern] unless pattern.start_with?(directory.chomp("/") + "/")

        [directory, pattern.delete_prefix(directory).delete_prefix("/")]
      end

      # mruby and gems paste directories into patterns, so they would find nothing under "proj [old]".
      def literal_start(pattern, base)
        directory, rest = split(pattern, base)
        directory.match?(GLOB_CHARACTERS) ? "#{escape(directory)}/#{rest}" : pattern
      end

      def note_glob(pattern, base, matches)
        directory, rest = split(pattern, base)
        GLOBS[[File.expand_path(directory, base), rest]] = matches.map { |path| File.expand_path(path, base) }
      end

      # mruby's own rules look only in places that mrbaot knows.
      def asked_by_user?
        return false unless defined?(MRUBY_ROOT)

        asker = caller_locations(2, 12).find { |frame| !frame.path.start_with?(*LIBRARIES) }&.path
        return false unless asker

        asker == MRUBY_CONFIG || File.basename(asker) == "mrbgem.rake" || !File.expand_path(asker).start_with?("#{MRUBY_ROOT}/")
      rescue NameError
        false # the Rakefile has not chosen a config yet
      end

      # For Ruby that stays out of the VM: a new file among it is no reason to build that again.
      def forget(paths)
        GLOBS.reject! { |_, matches| matches.any? && (matches - paths).empty? }
      end

      # The files from which the tasks that have run made others.
      def prerequisites
        sources = Rake::Task.tasks.select { |task| task.instance_of?(Rake::FileTask) && task.already_invoked && task.actions.empty? }
        sources.map(&:name)
      end
    end

    module Directories
      def glob(patterns, *flags, **options, &block)
        base = options[:base].respond_to?(:to_path) ? options[:base].to_path : options[:base]
        patterns = [patterns].flatten.map { |pattern| File.path(pattern) }
        matches = super(patterns.map { |pattern| Watcher.literal_start(pattern, base) }, *flags, **options, &nil)
        patterns.each { |pattern| Watcher.note_glob(pattern, base, matches) } if Watcher.asked_by_user?
        return matches unless block

        matches.each(&block)
        nil
      end

      def [](*patterns, **options)
        glob(patterns, **options)
      end

      %i[children each_child entries foreach].each do |method|
        define_method(method) do |path, *rest, **options, &block|
          READ << File.expand_path(path) if Watcher.asked_by_user?
          super(path, *rest, **options, &block)
        end
      end
    end

    module Files
      %i[read binread readlines foreach].each do |method|
        define_method(method) do |path, *rest, **options, &block|
          READ << File.expand_path(path) if Watcher.asked_by_user?
          super(path, *rest, **options, &block)
        end
      end

      def open(path, *rest, **options, &block)
        mode = rest.first || options[:mode] || "r"
        is_read = !path.is_a?(Integer) && mode.to_s.match?(/\Ar(?!b?\+)/)
        READ << File.expand_path(path) if is_read && Watcher.asked_by_user?
        super
      end

      # Only a direct question counts: rake itself asks this of every task's name.
      def exist?(path)
        is_direct = !caller_locations(1, 1).first.path.start_with?(*LIBRARIES)
        if is_direct && !path.is_a?(IO) && Watcher.asked_by_user?
          directory, name = File.split(File.expand_path(path))
          GLOBS[[directory, Watcher.escape(name)]] = []
        end
        super
      end
    end
  end
end

Dir.singleton_class.prepend(Mrbaot::Watcher::Directories)
File.singleton_class.prepend(Mrbaot::Watcher::Files)
