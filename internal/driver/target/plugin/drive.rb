# Lets an mrbaot command run a tree's own rake on an unedited build config:
#
#   MRBAOT_REQUEST=request.json rake -r drive.rb mrbaot:describe    (or mrbaot:build)
#
# Go's target.request describes the request, and target.answer the file that this writes.

require "json"
require_relative "mrbaot/watcher"

Encoding.default_external = Encoding::UTF_8

module Mrbaot
  module Driver
    REQUEST = JSON.parse(File.read(ENV.fetch("MRBAOT_REQUEST")), symbolize_names: true)

    # Held until this process ends, even if mrbaot is killed first.
    LOCK = File.open(REQUEST[:lock], File::RDWR | File::CREAT).tap { |file| file.flock(File::LOCK_EX) }

    # What the answer depends on besides the gems' own files.
    LOADED = []
    VARIABLES = {}

    module WatchedEnvironment
      %i[[] fetch key? has_key? include? member?].each do |method|
        define_method(method) do |name, *rest, &block|
          VARIABLES[name] = true
          super(name, *rest, &block)
        end
      end
    end

    # An mrbgem.rake is an input even while it specifies no gem.
    module WatchedLoad
      private

      def load(path, *)
        LOADED << path
        super
      end
    end

    # PicoRuby writes src/version.c into its tree on every run, under the feet of other builds.
    module SpareTheTree
      def write(path, content, *rest, **options)
        rest.empty? && options.empty? && file?(path) && binread(path) == content.to_s.b ? content.to_s.bytesize : super
      end
    end

    module Specification
      def add_test_dependency(*args)
        mrbaot_test_dependencies << args.first
        REQUEST[:tested].any? { |dir| File.identical?(dir, self.dir) } ? add_dependency(*args) : super
      end

      # mrbaot links this gem's Ruby in later, so that editing it does not rebuild the VM.
      def setup_compilers
        if REQUEST[:without_ruby].include?(name)
          Watcher.forget([*rbfiles].flatten.map { |path| File.expand_path(path) })
          self.rbfiles = []
        end
        generate_parser_outside_the_tree if name == "mruby-compiler"
        super
      end

      # mruby 3.4 comes without its parser. With no task to make it in the tree, the compiler's
      # rules look for it in the build directory. A C++ build includes it by its path in the tree.
      def generate_parser_outside_the_tree
        return if File.exist?("#{dir}/core/y.tab.c") || !File.exist?("#{dir}/core/parse.y") || build.cxx_exception_enabled?

        Rake.application.instance_variable_get(:@tasks).delete("#{dir}/core/y.tab.c")
        cc.include_paths << "#{dir}/core"
        file("#{build_dir}/core/y.tab.c" => "#{dir}/core/parse.y") { |task| build.yacc.run(task.name, task.source) }
      end
    end

    # A VM that is built without gems never calls mrb_init_mrbgems, and so would not load those that mrbaot links in.
    module LoadsGems
      def enable_gems?
        true
      end
    end

    class << self
      attr_reader :build

      def before_config
        require_relative "mrbaot"
        Mrbaot.driven = true
        MRuby::Gem::Specification.prepend(Specification)
      end

      def after_config
        builds = MRuby.targets.values.select { |build| !build.internal? && build.libmruby_enabled? }
        @build = builds.find(&:host?) || builds.first or abort "#{MRUBY_CONFIG}:1: the build config builds no libmruby"
        build.extend(LoadsGems)
        REQUEST[:gems].each { |dir| add_gem(dir) }
        add_flags(build, REQUEST[:vm_flags])
        # mrbc has to agree with the VM about the size of Integers and Floats.
        [build, build.mrbc_build].compact.each { |each| add_flags(each, REQUEST[:machine_flags]) }
      end

      def compile
        # A checkout's file times may make mruby regenerate its parser, inside the tree.
        Rake::Task.tasks.each { |task| task.clear if task.name.end_with?("/core/y.tab.c", "/core/lex.def") && File.exist?(task.name) }
        [:gensym, build.mrbcfile, build.libmruby_static].each { |name| Rake::Task[name].invoke }
      end

      def answer
        description = Description.new(build)
        loaded = [*LOADED, *$LOADED_FEATURES.select { |path| own?(path) }, *Dir.glob("#{MRUBY_ROOT}/mrbgems/*.gembox")]
        File.write(REQUEST[:answer], Mrbaot.json(
          build: description.femtoruby? ? nil : description.to_h,
          inputs: [*loaded, *Watcher::READ, *Watcher.prerequisites].map { |path| File.expand_path(path) },
          globs: Watcher::GLOBS.keys.map { |dir, pattern| { dir: dir, pattern: pattern } },
          header_dirs: header_dirs,
          variables: VARIABLES.keys
        ))
      end

      private

      # Each directory in which a compiler looks for headers, with the build directories that depend on it.
      def header_dirs
        dirs = include_dirs(build).to_h { |dir| [dir, [build.build_dir]] }
        for_all = dirs.keys
        build.gems.each do |spec|
          source_dirs = Dir.glob("src/**/", base: spec.dir).map { |name| File.expand_path(name, spec.dir) }
          ((include_dirs(spec) | source_dirs) - for_all).each { |dir| (dirs[dir] ||= []) << spec.build_dir }
        end
        dirs
      end

      def include_dirs(owner)
        [owner.cc, owner.cxx].flat_map do |compiler|
          from_flags = [compiler.flags].flatten.join(" ").scan(/(?:\A| )-(?:I|iquote|isystem) *(?:"([^"]+)"|(\S+))/)
          [compiler.include_paths, from_flags].flatten.compact.map { |dir| File.expand_path(dir) }
        end.uniq
      end

      # Two gems of one name would fail the build with a message about neither.
      def add_gem(dir)
        return if build.gems.any? { |spec| File.identical?(spec.dir, dir) }

        added = build.gem(dir)
        build.gems.instance_variable_get(:@ary).reject! { |spec| spec.name == added&.name && !spec.equal?(added) }
      end

      def add_flags(build, flags)
        [build.cc, build.cxx, build.linker].each { |command| command.flags = [command.flags, flags].flatten }
      end

      # Not one of Ruby's libraries, and not the plugin.
      def own?(path)
        File.file?(path) && !path.start_with?(*Watcher::LIBRARIES)
      end
    end
  end
end

ENV.singleton_class.prepend(Mrbaot::Driver::WatchedEnvironment)
Object.prepend(Mrbaot::Driver::WatchedLoad)
File.singleton_class.prepend(Mrbaot::Driver::SpareTheTree)

# The plugin needs MRuby, which the Rakefile defines just before it loads the config.
def self.load(path, *)
  return super unless defined?(MRUBY_CONFIG) && path == MRUBY_CONFIG

  Mrbaot::Driver.before_config
  super.tap { Mrbaot::Driver.after_config }
end

# A config that asks for the plugin gets this copy, whichever mrbaot is on the PATH.
def self.`(command)
  command.match?(/mrbaot\S* plugin\s*\z/) ? "#{__dir__}/mrbaot.rb\n" : super
end

# Some of PicoRuby's gems generate headers only if they find that rake was asked to build.
def (Rake.application).load_rakefile
  top_level_tasks.push("build", "all")
  super
  top_level_tasks.pop(2)
end

Rake::Task.define_task("mrbaot:describe") { Mrbaot::Driver.answer }
Rake::Task.define_task("mrbaot:build") do
  Mrbaot::Driver.compile
  Mrbaot::Driver.answer
end
