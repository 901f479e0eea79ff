require "shellwords"

module Mrbaot
  # In the C locale, Ruby takes paths for ASCII, and JSON then refuses those that are not.
  def self.json(value)
    as_utf8 = lambda do |part|
      case part
      when Hash then part.to_h { |key, each| [as_utf8.call(key), as_utf8.call(each)] }
      when Array then part.map(&as_utf8)
      when String then part.valid_encoding? && part.encoding != Encoding::BINARY ? part : part.dup.force_encoding(Encoding::UTF_8)
      else part
      end
    end
    JSON.pretty_generate(as_utf8.call(value))
  end

  # A library's name as C functions spell it. Go's Gem.Identifier agrees.
  def self.identifier(name)
    name.dup.force_encoding(Encoding::UTF_8).gsub(/[^\p{L}\p{N}_]/, "_")
  end

  # What the compiler needs to know about a build. Go's target.Build reads it.
  class Description
    CORE = "mruby-core".freeze

    # A file of the VM that reports redefinitions to the runtime once it is compiled with the hooks.
    Hook = Struct.new(:source, :object, :compiler, :define)

    attr_reader :build

    def initialize(build)
      @build = build
      # In PicoRuby the VM is a submodule, compiled by a gem.
      @vm_gem = build.gems["picoruby-mruby"]
    end

    def to_h
      {
        root: MRUBY_ROOT,
        source_root: source_root,
        mrbc: File.expand_path(mrbc),
        mrbc_options: words(build.mrbc.compile_options).grep_v(/\A-(B|o)/),
        cc: command(build.cc),
        vm_cc: command(vm_compiler),
        macros: macros,
        link: link,
        archive: build.libmruby_static,
        core_loader: core_loader,
        executable_suffix: build.exts.executable,
        hooks: hooks.map { |hook| { source: hook.source, cc: command(hook.compiler), define: hook.define } },
        options: build.mrbaot_options,
        libraries: libraries,
      }
    end

    def femtoruby?
      build.cc.defines.flatten.include?("PICORB_VM_MRUBYC")
    end

    def source_root
      @vm_gem ? "#{@vm_gem.dir}/lib/mruby" : MRUBY_ROOT
    end

    def core_loader
      "#{build.build_dir}/mrblib/mrblib.c"
    end

    def hooks
      objects = @vm_gem ? "#{@vm_gem.build_dir}/lib/mruby" : build.build_dir
      list = [
        hook(source_root, objects, "class", vm_compiler, "MRBAOT_HOOK_METHODS"),
        hook(source_root, objects, "variable", vm_compiler, "MRBAOT_HOOK_CONSTANTS"),
      ]
      reflection = build.gems["mruby-method"]
      list << hook(reflection.dir, reflection.build_dir, "method", reflection.cc, "MRBAOT_HOOK_REFLECTION") if reflection
      list
    end

    # The core and then the gems, in load order.
    def libraries
      [core, *build.gems.map { |spec| gem(spec) }]
    end

    def bundled?(spec)
      File.dirname(real(spec.dir)) == real("#{source_root}/mrbgems")
    end

    def command(compiler)
      words("#{compiler.command} #{compiler.all_flags}")
    end

    # What PicoRuby's require calls a gem.
    def feature(spec)
      return unless spec.respond_to?(:require_name)

      spec.require_name || spec.name.sub(/\A(picoruby|mruby)-/, "")
    end

    private

    # conf.mrbc.command wins over the build's own mrbc.
    def mrbc
      [build.mrbc.command].compact.find { |path| File.file?(path) } || build.mrbcfile
    end

    def vm_compiler
      (@vm_gem || build).cc
    end

    def hook(source_dir, object_dir, name, compiler, define)
      Hook.new("#{source_dir}/src/#{name}.c", build.objfile("#{object_dir}/src/#{name}"), compiler, define)
    end

    def core
      {
        name: CORE,
        dir: MRUBY_ROOT,
        bundled: true,
        ruby_files: files(MRUBY_ROOT, "mrblib/*.rb"),
        c_files: files(source_root, "src/*.c"),
        tests: { ruby_files: files(source_root, "test/t/*.rb") },
      }
    end

    def gem(spec)
      {
        name: spec.name,
        dir: real(spec.dir),
        spec: "#{real(spec.dir)}/mrbgem.rake",
        bundled: bundled?(spec),
        ruby_files: paths(spec.rbfiles),
        # PicoRuby's gems keep a second binding, for mruby/c, beside the one for mruby.
        c_files: files(spec.dir, "{src,ports}/**/*.{c,cc,cpp,cxx}").grep_v(%r{/src/mrubyc/}),
        generates_ruby: [*spec.rbfiles].flatten.any? { |path| generated?(path) },
        has_objects: objects?(spec),
        has_loader: !!spec.generate_functions,
        dependencies: spec.dependencies.map { |dependency| dependency[:gem] },
        feature: feature(spec),
        settings: spec.mrbaot_settings,
        tests: tests(spec),
      }
    end

    def generated?(path)
      task = Rake.application.lookup(path.to_s) || Rake.application.enhance_with_matching_rule(path.to_s)
      !!task && task.actions.any?
    end

    def objects?(spec)
      loader = spec.objfile("#{spec.build_dir}/gem_init")
      objects = [spec.objs, build.libmruby_objs.flatten.select { |object| object.start_with?("#{spec.build_dir}/") }]
      objects.flatten.any? { |object| object != loader }
    end

    def tests(spec)
      c_files = files(spec.dir, "test/*.c")
      preload = spec.test_preload && [spec.dir, MRUBY_ROOT].map { |dir| File.expand_path(spec.test_preload, dir) }
      {
        ruby_files: paths(spec.test_rbfiles),
        c_files: c_files,
        dependencies: spec.mrbaot_test_dependencies,
        cc: c_files.empty? ? nil : command(spec.cc),
        preload: preload&.find { |path| File.exist?(path) },
        args: spec.test_args.to_h { |name, value| [name.to_s, value.to_s] },
      }
    end

    def link
      linker = build.linker
      libraries, library_paths, flags, before, after = build.gems.linker_attrs
      {
        command: words("#{linker.command} #{linker.all_flags(library_paths || [], flags || [])}"),
        libraries: words([linker.flags_before_libraries, before, linker.library_flags(libraries || []),
                          linker.flags_after_libraries, after].flatten.compact.join(" ")),
      }
    end

    # mrbconf.h derives some settings from the target, and users may edit it.
    def macros
      preprocess = [*command(build.cc).grep_v(/\A-M/), "-E", "-dM", "-include", "stdint.h", "#{source_root}/include/mrbconf.h"]
      text = IO.popen(preprocess, chdir: MRUBY_ROOT, err: File::NULL, &:read).b
      settings = text.scan(/^#define (MRB_\w+) ?([ -~]*)/).map { |name, value| value.empty? ? name : "#{name}=#{value}" }.sort
      loose_floats?(text) ? [*settings, "MRBAOT_LOOSE_FLOATS"] : settings
    rescue SystemCallError
      [] # the build itself says that the compiler is missing
    end

    # Whether the VM's own C is compiled as if NaN, infinities or -0.0 did not exist, or may be regrouped.
    # Clang has no macro for some of that.
    def loose_floats?(macro_text)
      macro_text.match?(/^#define __(FAST_MATH|FINITE_MATH_ONLY|ASSOCIATIVE_MATH|RECIPROCAL_MATH|NO_SIGNED_ZEROS)__ 1/) ||
        command(vm_compiler).grep(/\A-f(no-honor-|no-signed-zeros|reciprocal-math|unsafe-math|single-precision-constant)/).any?
    end

    def files(dir, pattern)
      Dir.glob(pattern, base: dir).sort.map { |name| "#{dir}/#{name}" }
    end

    def paths(list)
      [*list].flatten.map { |path| File.expand_path(path) }
    end

    def real(path)
      File.exist?(path) ? File.realpath(path) : File.expand_path(path)
    end

    # mruby hands its commands to a shell, so flags may hold `pkg-config ...` or $VARIABLES.
    def words(line)
      return Shellwords.split(line) unless line.match?(/[`$]/)

      IO.popen(["sh", "-c", "printf '%s\\0' #{line}"], &:read).split("\0")
    end
  end
end
