rounds = (ARGV[0] || 4).to_i
language = ParserKit::Language.new
author = ParserKit::Author.new(17)
checksums = Hash.new(0)
characters = 0

rounds.times do |round|
  ParserKit::SAMPLES.merge("formulas" => author.formula(4)).each do |name, source|
    program = language.compile(source)
    characters += source.size
    6.times do |turn|
      input = (round * 6 + turn) % 500
      checksums[name] = (checksums[name] * 31 + program.call(input)) & 0xffffff
    end
  end
end

puts "rounds #{rounds}, characters #{characters}"
checksums.each { |name, checksum| puts "#{name} #{checksum}" }
