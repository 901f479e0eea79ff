module Mrbaot
  # The lines that conf.aot adds to the summary at the end of a build.
  class Summary
    Row = Struct.new(:name, :manifest, :objects, :is_optional)

    def self.by_build
      @by_build ||= {}
    end

    module Build
      def print_build_summary
        super
        Summary.by_build[name]&.print
      end
    end

    # The runtime's objects.
    attr_writer :runtime

    def initialize(budget, list_path)
      @budget = budget
      @list_path = list_path
      @rows = []
    end

    # An optional row is left out if it has no methods.
    def add(name, manifest, objects, is_optional:)
      @rows << Row.new(name, manifest, objects, is_optional)
    end

    def print
      return unless @rows.all? { |row| File.exist?(row.manifest) }

      statuses = @rows.to_h { |row| [row, read_statuses(row.manifest)] }
      # The linker takes the runtime only if a method needs it.
      runtime = @rows.any? { |row| read_methods(row.manifest).any? { |method| method["functions"] } } ? @runtime : []
      write_list(runtime)
      flash = measure(@rows.flat_map(&:objects), runtime)
      puts "Compiled by mrbaot:"
      statuses.each do |row, list|
        next if row.is_optional && list.empty?

        puts "  #{row.name}: #{list.count("native")} of #{list.size} methods native#{", #{flash.values_at(*row.objects).sum} bytes" if flash}"
      end
      if flash
        puts "  runtime: #{flash.values_at(*runtime, :shared).sum} bytes"
        puts "  flash added: #{flash.values.sum} bytes#{", of a budget of #{@budget}" if @budget}"
      end
      puts
    end

    private

    # For mrbaot firmware --r2p2.
    def write_list(runtime)
      libraries = @rows.map { |row| { manifest: row.manifest, objects: row.objects } }
      Mrbaot.update_file(@list_path, Mrbaot.json(libraries: libraries, runtime: runtime))
    end

    def read_methods(manifest)
      JSON.parse(File.read(manifest, encoding: "UTF-8")).fetch("methods")
    end

    # A method without an entry is native for its native callers.
    def read_statuses(manifest)
      read_methods(manifest).map { |method| method["reason"] == "no_entry" && method["functions"] ? "native" : method["status"] }
    end

    # Nil for a toolchain whose objects are not ELF.
    def measure(objects, runtime)
      options = runtime.flat_map { |object| ["--runtime", object] }
      lines = IO.popen([Mrbaot.executable, "flash", "size", *objects, *options], err: File::NULL, &:readlines)
      [*objects, *runtime, :shared].zip(lines.map(&:to_i)).to_h if $?.success?
    end
  end
end
