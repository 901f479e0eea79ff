# Resolves a project's packages and audits them for cycles, flaws and licences.
# Leans on many small objects, Arrays and Hashes, on recursion dozens of
# calls deep, and on `return` from inside blocks.
module DependencyAudit
  class Version
    include Comparable

    attr_reader :major, :minor

    def initialize(major, minor)
      @major = major
      @minor = minor
    end

    def <=>(other)
      major == other.major ? minor <=> other.minor : major <=> other.major
    end

    def next_major
      Version.new(major + 1, 0)
    end

    def next_minor
      Version.new(major, minor + 1)
    end

    def to_s
      "#{major}.#{minor}"
    end
  end

  # Asks for a version at or above the minimum, in the same major series.
  class Requirement
    attr_reader :name

    def initialize(name, minimum)
      @name = name
      @minimum = minimum
    end

    def allows?(version)
      version >= @minimum && version < @minimum.next_major
    end
  end

  class Release
    attr_reader :name, :version, :licence, :kilobytes, :requirements

    def initialize(name, version, licence, kilobytes, requirements)
      @name = name
      @version = version
      @licence = licence
      @kilobytes = kilobytes
      @requirements = requirements
    end

    def to_s
      "#{name}-#{version}"
    end
  end

  Advisory = Struct.new(:name, :fixed_in, :severity)
  Finding = Struct.new(:kind, :severity, :trail)

  class Registry
    attr_reader :advisories

    def initialize
      @releases = {}
      @advisories = []
    end

    def publish(release)
      (@releases[release.name] ||= []).unshift(release)
    end

    def newest(name)
      @releases[name].first
    end

    def best_match(requirement)
      @releases[requirement.name].each do |release|
        return release if requirement.allows?(release.version)
      end
      nil
    end
  end

  # Invents a registry. Each package needs the next, so the chains are long.
  class RegistryBuilder
    LICENCES = [:mit, :mit, :mit, :bsd, :bsd, :apache, :apache, :mpl, :gpl].freeze

    def initialize(seed, size)
      @seed = seed
      @names = (0...size).map { |index| "pkg#{index}" }
    end

    def build
      registry = Registry.new
      @names.each_with_index do |name, index|
        versions.each { |version| registry.publish(release(index, version)) }
        registry.advisories << advisory(name) if roll(9) == 0
      end
      registry
    end

    private

    def roll(sides)
      @seed = (@seed * 2_029 + 7_919) % 524_287
      @seed % sides
    end

    def versions
      history = [Version.new(1, roll(3))]
      roll(3).times { history << history.last.next_minor }
      history << history.last.next_major if roll(6) == 0
      history
    end

    def release(index, version)
      licence = LICENCES[roll(LICENCES.size)]
      Release.new(@names[index], version, licence, 10 + roll(400), requirements(index))
    end

    def requirements(index)
      extras = Array.new(roll(3)) { index + 2 + roll(12) }
      extras << index - 1 - roll(3) if roll(14) == 0
      known = extras.uniq.select { |other| other > 0 && other < @names.size }
      wanted = known.map { |other| Requirement.new(@names[other], Version.new(1, roll(2))) }
      following = @names[index + 1]
      wanted.unshift(Requirement.new(following, Version.new(1, 0))) if following
      wanted
    end

    def advisory(name)
      Advisory.new(name, Version.new(1, 1 + roll(4)), 1 + roll(9))
    end
  end

  # The chosen releases, and which of them needs which.
  class Graph
    attr_reader :root

    def initialize(root)
      @root = root
      @releases = {}
      @edges = {}
    end

    def add(release)
      @releases[release.name] = release
      @edges[release.name] = []
    end

    def connect(from, to)
      @edges[from] << to
    end

    def [](name)
      @releases[name]
    end

    def names
      @releases.keys
    end

    def needs(name)
      @edges[name]
    end

    def dependents
      reversed = Hash.new { |hash, name| hash[name] = [] }
      @edges.each do |from, targets|
        targets.each { |to| reversed[to] << from }
      end
      reversed
    end

    # The first chain from the root to a release that the block accepts.
    def trail_to(name = root, seen = {}, &wanted)
      return [name] if wanted.call(self[name])
      seen[name] = true
      needs(name).each do |other|
        next if seen[other]
        trail = trail_to(other, seen, &wanted)
        return [name] + trail if trail
      end
      nil
    end

    def shortest_trail(goal)
      trails = [[root]]
      seen = { root => true }
      until trails.empty?
        trail = trails.shift
        needs(trail.last).each do |other|
          return trail + [other] if other == goal
          trails << trail + [other] unless seen[other]
          seen[other] = true
        end
      end
      [root]
    end
  end

  class Resolver
    attr_reader :conflicts

    def initialize(registry)
      @registry = registry
      @conflicts = []
    end

    def resolve(name)
      graph = Graph.new(name)
      install(graph, @registry.newest(name))
      graph
    end

    private

    def install(graph, release)
      graph.add(release)
      release.requirements.each do |requirement|
        chosen = graph[requirement.name] || @registry.best_match(requirement)
        if chosen && requirement.allows?(chosen.version)
          graph.connect(release.name, chosen.name)
          install(graph, chosen) unless graph[chosen.name]
        else
          @conflicts << Finding.new(:conflict, 5, [release.name, requirement.name])
        end
      end
    end
  end

  # Groups packages that need each other, by Tarjan's method.
  class Clusters
    Mark = Struct.new(:order, :lowest, :open)

    def initialize(graph)
      @graph = graph
      @marks = {}
      @stack = []
      @groups = []
    end

    # Each group comes after the groups that it needs.
    def in_build_order
      visit(@graph.root) if @groups.empty?
      @groups
    end

    private

    def visit(name)
      mark = @marks[name] = Mark.new(@marks.size, @marks.size, true)
      @stack << name
      @graph.needs(name).each do |other|
        reached = @marks[other] || visit(other)
        mark.lowest = [mark.lowest, reached.lowest].min if reached.open
      end
      close_group(name) if mark.lowest == mark.order
      mark
    end

    def close_group(leader)
      group = []
      group << @stack.pop until group.last == leader
      group.each { |name| @marks[name].open = false }
      @groups << group
    end
  end

  class Check
    def initialize(graph, registry)
      @graph = graph
      @registry = registry
    end
  end

  class CycleCheck < Check
    def findings
      cycles = Clusters.new(@graph).in_build_order.select { |group| group.size > 1 }
      cycles.map { |group| Finding.new(:cycle, group.size, group.sort) }
    end
  end

  class AdvisoryCheck < Check
    def findings
      @registry.advisories.select { |advisory| applies?(advisory) }.map do |advisory|
        Finding.new(:advisory, advisory.severity, @graph.shortest_trail(advisory.name))
      end
    end

    private

    def applies?(advisory)
      release = @graph[advisory.name]
      release && release.version < advisory.fixed_in
    end
  end

  class LicenceCheck < Check
    CLASHES = { gpl: [:apache, :mpl], mpl: [:gpl] }.freeze

    def findings
      @graph.dependents.flat_map do |name, users|
        user = first_clash(@graph[name], users)
        next [] unless user
        trail = @graph.trail_to { |release| release.name == user }
        [Finding.new(:licence, 3, trail + [name])]
      end
    end

    private

    def first_clash(release, users)
      CLASHES.fetch(release.licence) { return nil }.each do |licence|
        users.each { |user| return user if @graph[user].licence == licence }
      end
      nil
    end
  end

  # Finds direct needs that another direct need already brings in.
  class RedundancyCheck < Check
    REACH = 2

    def findings
      @graph.names.flat_map do |name|
        needs = @graph.needs(name)
        spare = needs.select { |need| reaches?(needs - [need], need, REACH) }
        spare.map { |need| Finding.new(:redundant, 1, [name, need]) }
      end
    end

    private

    def reaches?(sources, goal, steps)
      return false if steps == 0
      sources.each do |source|
        needs = @graph.needs(source)
        return true if needs.include?(goal) || reaches?(needs, goal, steps - 1)
      end
      false
    end
  end

  class OutdatedCheck < Check
    def findings
      stale = @graph.names.select { |name| @graph[name].version < @registry.newest(name).version }
      stale.map do |name|
        Finding.new(:outdated, 2, [@graph[name].to_s, @registry.newest(name).to_s])
      end
    end
  end

  # Finds the chain of packages that takes the longest to build.
  class BuildPlan
    def initialize(graph)
      @graph = graph
      @chains = {}
    end

    def slowest_chain(name = @graph.root)
      return @chains[name] if @chains.key?(name)
      # A cycle that comes back here adds nothing.
      @chains[name] = { kilobytes: 0, length: 0 }
      chains = @graph.needs(name).map { |other| slowest_chain(other) }
      slowest = chains.max_by { |chain| chain[:kilobytes] } || @chains[name]
      @chains[name] = {
        kilobytes: slowest[:kilobytes] + @graph[name].kilobytes,
        length: slowest[:length] + 1
      }
    end
  end

  class Audit
    CHECKS = [CycleCheck, AdvisoryCheck, LicenceCheck, RedundancyCheck, OutdatedCheck].freeze

    def initialize(registry, project)
      resolver = Resolver.new(registry)
      @graph = resolver.resolve(project)
      found = CHECKS.flat_map { |check| check.new(@graph, registry).findings }
      @findings = resolver.conflicts + found
    end

    def counts
      @findings.group_by(&:kind).transform_values(&:size)
    end

    def slowest_chain
      BuildPlan.new(@graph).slowest_chain
    end

    def checksum
      @findings.inject(0) do |sum, finding|
        (sum * 31 + finding.severity + finding.trail.join(" > ").size) & 0xffffff
      end
    end
  end
end
