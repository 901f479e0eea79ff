module Mrbaot
  # Extra flags for single objects of a build. They go by the object's path, because a compiler's
  # own flags would also reach presym scanning, the internal mrbc build and a gem's tests.
  class Alterations
    # An optional alteration is dropped if the file does not compile with it.
    Alteration = Struct.new(:defines, :flags, :optional)

    def self.by_object
      @by_object ||= {}
    end

    module Compiler
      def run(outfile, infile, defines = [], include_paths = [], flags = [])
        alteration = Alterations.by_object[outfile] or return super
        begin
          super(outfile, infile, [*defines, *alteration.defines], include_paths, [*flags, *alteration.flags])
        rescue RuntimeError
          raise if !alteration.optional || $?&.signaled?

          warn "mrbaot: #{infile} does not compile with the redefinition hooks, so it is built without them. " \
               "Results are the same, but native code is slower."
          super
        end
      end

      private

      # Some trees record each object's flags, and discard an object that this method would now give others.
      def compile_flags(outfile, *more)
        alteration = Alterations.by_object[outfile]
        alteration && more.empty? ? super(outfile, alteration.defines, [], alteration.flags) : super
      end
    end

    def initialize(build, record)
      @build = build
      @record = record
      @versions = {}
    end

    # A change of `members` also removes the archive, since ar keeps those that are no longer named.
    def rename(object, from, to, members)
      add(object, Alteration.new(["#{from}=#{to}"], [], false), [to, *members.map { |path| File.basename(path) }].join(" "))
    end

    def hook(object, header, define, version)
      add(object, Alteration.new([define], ["-include", %("#{header}")], true), version)
    end

    # Rake does not track flags, so whatever was built with others has to go.
    def discard_outdated_objects
      built = File.exist?(@record) ? JSON.parse(File.read(@record, encoding: "UTF-8")) : {}
      outdated = (built.keys | @versions.keys).reject { |object| built[object] == @versions[object] }
      return if outdated.empty?

      FileUtils.rm_f([*outdated, *outdated.map { |object| object.ext(".d") }, @build.libmruby_static])
      return FileUtils.rm_rf(File.dirname(@record)) if @versions.empty?

      Mrbaot.update_file(@record, Mrbaot.json(@versions))
    end

    private

    def add(object, alteration, version)
      Alterations.by_object[object] = alteration
      @versions[object.dup.force_encoding(Encoding::UTF_8)] = version
    end
  end
end
