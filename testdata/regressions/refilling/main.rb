text = "a little scanner keeps all letters, été too"
12.times do |round|
  scanners = Array.new(7) { Refilling.new(text.dup) }
  seen = []
  scanners[5].by_block { |scanner| seen << scanner.instance_variable_get(:@char) }
  results = [
    scanners[0].count("e"), scanners[1].keep_vowels, scanners[2].doubles, scanners[3].by_reader(scanners[3]),
    scanners[4].by_copies, seen, scanners[6].changing, Refilling.new(text).until_frozen(round)
  ]
  p results if round % 11 == 0
end

stepped = Refilling.new(text)
p Array.new(30) { stepped.advance || stepped.char }
