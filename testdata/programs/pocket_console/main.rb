rounds = (ARGV[0] || 13).to_i
console = PocketConsole::Console.new(PocketConsole::DEMO)
checksum = 0

rounds.times { checksum = (checksum * 31 + console.next_frame) & 0xffffff }

cpu = console.cpu
puts "frames #{console.video.frames}, collisions #{console.video.collisions}"
puts "instructions #{cpu.executed}, branches #{cpu.branches}, calls #{cpu.calls}"
puts "reads #{cpu.reads}, writes #{cpu.writes}, interrupts #{cpu.interrupts}"
puts "checksum #{checksum}"
