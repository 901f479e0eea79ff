# ruby run.rb PROGRAM.elf [ARG...] runs a program on an emulated Cortex-M33. an505.c is its other half.

# Semihosting has one command line, split at spaces, and no environment.
def encode(words)
  words.map { |word| "#{word.unpack1("H*")}." }.join + "/"
end

program, *arguments = ARGV
environment = ENV.select { |name, _| name.start_with?("MRBAOT_") }.map { |name, value| "#{name}=#{value}" }

exec "qemu-system-arm", "-machine", "mps2-an505", "-display", "none", "-monitor", "none", "-serial", "none",
     # The machine's network card is never used, but QEMU warns unless it has a peer. This one is isolated and silent.
     "-nic", "user,restrict=on,ipv6=off",
     # Time follows the count of instructions, so that every run is the same.
     "-icount", "shift=7,sleep=off",
     "-semihosting-config", "enable=on,target=native,arg=#{encode(environment)}#{encode(["program", *arguments])}",
     "-kernel", program
