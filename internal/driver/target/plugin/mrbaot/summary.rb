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

    def initialize(budget)
      @budget = budget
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
      runtime = statuses.values.flatten.include?("native") ? @runtime : []
      flash = measure([*@rows.flat_map(&:objects), *runtime])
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

    def read_statuses(manifest)
      JSON.parse(File.read(manifest, encoding: "UTF-8")).fetch("methods").map { |method| method["status"] }
    end

    # Nil for a toolchain whose objects are not ELF.
    def measure(objects)
      lines = IO.popen([Mrbaot.executable, "flash", "size", *objects], err: File::NULL, &:readlines)
      [*objects, :shared].zip(lines.map(&:to_i)).to_h if $?.success?
    end
  end
end
