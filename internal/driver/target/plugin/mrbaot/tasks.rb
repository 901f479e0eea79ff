require "digest"

module Mrbaot
  # Replaces a file in one step, and only if its content differs, so that its time means something.
  def self.update_file(path, content)
    return if File.exist?(path) && File.binread(path) == content.b

    FileUtils.mkdir_p(File.dirname(path))
    File.binwrite("#{path}.tmp", content)
    File.rename("#{path}.tmp", path)
  end

  # The Rake tasks that conf.aot adds to a build.
  #
  # mruby loads each library by calling one C function. A -D flag renames that function where
  # it is defined, and the generated C takes the name: it calls the original, then installs
  # the native methods. No file of the tree is rewritten.
  class Tasks
    include Rake::DSL

    # A library to compile: the C function that loads it, and the object that defines that function.
    Unit = Struct.new(:name, :identifier, :entry, :loader_object, :ruby_files)

    RUBY_BYTES_IN_A_PART = 6_000
    # Each part has copies of some helpers, which take flash.
    RUBY_BYTES_IN_A_CROSS_PART = 24_000

    # Go's target.WithOwnFlags reads the same file.
    OWN_FLAGS = JSON.parse(File.read("#{__dir__}/own_flags.json")).freeze

    def initialize(selection)
      @selection = selection
      @build = build = selection.build
      @description = selection.description
      @dir = "#{build.build_dir}/mrbaot"
      @alterations = Alterations.new(build, "#{@dir}/alterations.json")
      @summary = Summary.new(budget, "#{@dir}/objects.json")
    end

    def define
      unless units.empty?
        define_description
        define_runtime
        define_budget if budget
        units.each { |unit| define_unit(unit) }
        Summary.by_build[@build.name] = @summary
      end
      @alterations.discard_outdated_objects
    end

    private

    def units
      @units ||= [
        *([core_unit] if @selection.core?),
        *(@selection.gems + @selection.gems_for_app).map { |spec| gem_unit(spec) },
        *([app_unit] if @selection.app),
      ]
    end

    # The app's C takes over the function that loads all the gems, and adds to it.
    def app_unit
      name = @selection.app_name
      Unit.new(name, Mrbaot.identifier(name), "mrb_init_mrbgems", @build.objfile("#{@build.build_dir}/mrbgems/gem_init"), [@selection.app])
    end

    def core_unit
      Unit.new(Description::CORE, "mruby_core", "mrb_init_mrblib", @description.core_loader.ext(@build.exts.object),
               @description.libraries.first[:ruby_files])
    end

    def gem_unit(spec)
      Unit.new(spec.name, spec.funcname, "GENERATED_TMP_mrb_#{spec.funcname}_gem_init", spec.objfile("#{spec.build_dir}/gem_init"), [*spec.rbfiles].flatten)
    end

    def description_path
      "#{@dir}/build.json"
    end

    # Everything that the C depends on either is a prerequisite of it or changes this file.
    def define_description
      # Made late: mruby adds to the compilers' flags after the plugin has run.
      text = lambda do
        @text ||= Mrbaot.json(@description.to_h.merge(generator: generator, mrbc_digest: mrbc_digest, signatures: signatures))
      end
      task = file(description_path => @build.mrbcfile) { Mrbaot.update_file(description_path, text.call) }
      task.define_singleton_method(:needed?) { !File.exist?(name) || File.binread(name) != text.call.b }
    end

    def generator
      [Mrbaot.executable, File.size(Mrbaot.executable), File.mtime(Mrbaot.executable).to_f].join(" ")
    end

    def mrbc_digest
      Digest::SHA256.file(@build.mrbcfile).hexdigest if File.exist?(@build.mrbcfile)
    end

    # A file task that goes by its own prerequisites only. Rake would look at theirs too,
    # and PicoRuby links a new mrbc, the same as the last, on every run.
    def product(rule, by_products = [], &action)
      file(rule, &action).define_singleton_method(:needed?) do
        ![name, *by_products].all? { |path| File.exist?(path) } || prerequisite_tasks.any? { |input| input.timestamp > timestamp }
      end
    end

    def signatures
      @signatures ||= @build.gems.flat_map do |spec|
        Dir.glob("sig/**/*.rbs", base: spec.dir).sort.map { |name| "#{spec.dir}/#{name}" }
      end + [*@selection.app].map { |path| path.ext(".rbs") }.select { |path| File.exist?(path) }
    end

    # A library's C depends on the others too, since their methods may be inlined into it.
    def sources
      @sources ||= @description.libraries.flat_map do |library|
        [*library[:ruby_files], *library[:c_files], *[library.dig(:settings, :types)].compact.select { |path| File.exist?(path) }]
      end + [*@selection.app]
    end

    def define_runtime
      runtime_files.each { |path| Mrbaot.update_file(path, File.binread("#{Mrbaot.runtime_dir}/#{File.basename(path)}")) }
      @summary.runtime = @runtime_objects = runtime_files.grep(/\.c\z/).map { |source| define_object(source) }
      return if @build.toolchains.include?("visualcpp")

      header = "#{@dir}/runtime/mrbaot_hooks.h"
      digest = Digest::SHA256.hexdigest(File.binread(header) + File.binread("#{@dir}/runtime/mrbaot_watch.h"))
      @description.hooks.each { |hook| @alterations.hook(hook.object, header, hook.define, digest) }
    end

    def runtime_files
      @runtime_files ||= Dir.children(Mrbaot.runtime_dir).sort.map { |name| "#{@dir}/runtime/#{name}" }
    end

    def budget
      @build.mrbaot_options&.fetch(:flash_budget)
    end

    def budget_path
      "#{@dir}/over_budget.json"
    end

    # The gems share one budget, so the choice is made once, before any of them is compiled.
    def define_budget
      stats = @build.mrbaot_options[:stats].select { |path| File.exist?(path) }
      product budget_path => [description_path, *sources, *signatures, *stats, *@runtime_objects] do
        _pp "AOT", "flash_budget #{budget}", budget_path.relative_path
        runtime = @runtime_objects.map { |object| "--runtime=#{object}" }
        system(Mrbaot.executable, "flash", "budget", *units.map(&:name), *runtime, "--build", description_path, "-o", budget_path) or
          abort "mrbaot could not apply the flash budget"
        FileUtils.touch(budget_path)
      end
    end

    def over_budget(unit)
      return [] unless budget

      JSON.parse(File.read(budget_path, encoding: "UTF-8")).fetch(unit.name, []).map { |name| "--over-budget=#{name}" }
    end

    def define_unit(unit)
      dir = "#{@dir}/gems/#{unit.name}"
      source = "#{dir}/#{unit.identifier}.aot.c"
      count = parts(unit)
      files = count == 1 ? [source] : (1..count).map { |part| "#{dir}/#{unit.identifier}.#{part}of#{count}.aot.c" }
      product({ source => [description_path, *sources, *signatures, *(budget_path if budget)] }, files) do
        _pp "AOT", unit.name, source.relative_path
        system(Mrbaot.executable, "compile", unit.name, *over_budget(unit), "--parts=#{count}", "--build", description_path, "-o", dir) or
          abort "mrbaot could not compile #{unit.name}"
        FileUtils.touch(source)
      end
      # A part that is written again as it was keeps its time, and so its object.
      (files - [source]).each { |path| file path => source }
      objects = files.map { |path| define_object(path) }
      @alterations.rename(unit.loader_object, unit.entry, "mrbaot_#{unit.identifier}_load", objects + @runtime_objects)
      @summary.add(unit.name, "#{dir}/manifest.json", objects, is_optional: for_app?(unit))
    end

    def for_app?(unit)
      @selection.gems_for_app.any? { |spec| spec.name == unit.name }
    end

    # One large C file would hold up a parallel build, and be compiled whole after each edit. A budget is measured on the whole.
    def parts(unit)
      return 1 if budget || for_app?(unit)

      size = unit.ruby_files.sum { |path| File.size?(path) || 0 }
      size / (@build.is_a?(MRuby::CrossBuild) ? RUBY_BYTES_IN_A_CROSS_PART : RUBY_BYTES_IN_A_PART) + 1
    end

    # mruby scans an object's source for presyms if the two are named alike. These use none,
    # and a scan would let an edit rebuild the whole VM, so the object gets a name of its own.
    # It is not in spec.objs, where it would make mruby call a C initialiser that the gem may lack.
    def define_object(source)
      object = @build.objfile("#{source.ext}.mrbaot")
      product object => [source, description_path, *runtime_files, *headers_of(object)] do
        @build.cc.run(object, source, [], [], own_flags)
      end
      @build.libmruby_objs << object
      object
    end

    # What the compiler last read for an object. mruby's own reader of these rules is private, and differs between trees.
    def headers_of(object)
      return [] unless File.exist?(object.ext(".d"))

      words = File.read(object.ext(".d"), encoding: "UTF-8").gsub(/\\\r?\n/, " ").scan(/(?:\\ |\S)+/)
      paths = words.reject { |word| word.end_with?(":") }.map { |word| word.gsub(/\\([ #])/, '\1').gsub("$$", "$") }
      paths.select { |path| File.exist?(path) }
    end

    def own_flags
      return OWN_FLAGS["visualcpp"] if @build.toolchains.include?("visualcpp")

      OWN_FLAGS["always"] + OWN_FLAGS["undoing"].slice(*@description.command(@build.cc)).values
    end
  end
end
