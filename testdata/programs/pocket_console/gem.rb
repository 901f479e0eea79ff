# Emulates an invented 8-bit console and runs a small demo on it.
# Leans on objects with many instance variables, a main loop in a Fiber,
# dispatch by `send` from a table, and a memory map of Method objects.
module PocketConsole
  # Sends each access to the device that owns the page of 256 bytes.
  class Bus
    def initialize
      @readers = Array.new(256, method(:read_nothing))
      @writers = Array.new(256, method(:write_nothing))
    end

    def map(pages, reader, writer = method(:write_nothing))
      pages.each do |page|
        @readers[page] = reader
        @writers[page] = writer
      end
    end

    def read(address)
      @readers[address >> 8][address]
    end

    def write(address, byte)
      @writers[address >> 8][address, byte]
    end

    def read_nothing(_address)
      0xff
    end

    def write_nothing(_address, _byte); end
  end

  class Memory
    def initialize(size, contents = [])
      @bytes = contents + [0] * (size - contents.size)
      @mask = size - 1
    end

    def read(address)
      @bytes[address & @mask]
    end

    def write(address, byte)
      @bytes[address & @mask] = byte
    end
  end

  # Draws a scrolling map of 16 by 16 tiles, and one square ball over it.
  class Video
    WIDTH = 48
    HEIGHT = 32
    LINES = 40

    attr_reader :frames, :collisions, :digest

    def initialize
      @patterns = Array.new(256, 0)
      @tiles = Array.new(256, 0)
      @screen = Array.new(WIDTH * HEIGHT, 0)
      @palette = [0, 1, 2, 3]
      @enabled = false
      @inverted = false
      @scroll_x = 0
      @scroll_y = 0
      @ball_x = 0
      @ball_y = 0
      @ball_size = 4
      @ball_colour = 7
      @ball_hit = false
      @line = 0
      @blanking = false
      @shifter = 0
      @bits_left = 0
      @ink = 0
      @frames = 0
      @collisions = 0
      @digest = 0
    end

    def read_tile(address)
      @tiles[address & 0xff]
    end

    def write_tile(address, byte)
      @tiles[address & 0xff] = byte
    end

    def read_pattern(address)
      @patterns[address & 0xff]
    end

    def write_pattern(address, byte)
      @patterns[address & 0xff] = byte
    end

    def read_status(_address)
      (@blanking ? 0x80 : 0) | (@ball_hit ? 1 : 0)
    end

    def write_register(address, byte)
      case address & 0x0f
      when 0
        @enabled = byte & 1 != 0
        @inverted = byte & 2 != 0
      when 1 then @scroll_x = byte
      when 2 then @scroll_y = byte
      when 3 then @ball_x = byte
      when 4 then @ball_y = byte
      when 5 then @ball_size = byte & 7
      when 6 then @ball_colour = byte & 15
      else @palette[address & 3] = byte & 15
      end
    end

    def run_line
      draw_line if @enabled && !@blanking
      @line = (@line + 1) % LINES
      @blanking = @line >= HEIGHT
      @ball_hit = false if @line == 0
      finish_frame if @line == HEIGHT
    end

    private

    def draw_line
      map_y = (@line + @scroll_y) & 0x7f
      start = @line * WIDTH
      @bits_left = 0
      WIDTH.times do |x|
        load_shifter((x + @scroll_x) & 0x7f, map_y) if @bits_left == 0
        @screen[start + x] = @shifter & 0x80 == 0 ? 0 : @ink
        @shifter = (@shifter << 1) & 0xff
        @bits_left -= 1
      end
      draw_ball(start) if @line >= @ball_y && @line < @ball_y + @ball_size
    end

    def load_shifter(map_x, map_y)
      tile = @tiles[(map_y >> 3) * 16 + (map_x >> 3)]
      bits = @patterns[(tile & 31) * 8 + (map_y & 7)]
      bits ^= 0xff if @inverted
      @shifter = (bits << (map_x & 7)) & 0xff
      @bits_left = 8 - (map_x & 7)
      @ink = @palette[tile >> 6]
    end

    def draw_ball(start)
      right = [@ball_x + @ball_size, WIDTH].min
      (@ball_x...right).each do |x|
        @ball_hit = true if @screen[start + x] != 0
        @screen[start + x] = @ball_colour
      end
    end

    def finish_frame
      @frames += 1
      @collisions += 1 if @ball_hit
      @screen.each { |colour| @digest = (@digest * 33 + colour) % 1_000_003 }
      Fiber.yield(@digest)
    end
  end

  class Cpu
    ROM_START = 0x8000
    FRAME_HANDLER = ROM_START + 3
    STACK_PAGE = 0x0100

    # The position in this table is the opcode: operation, addressing, cycles.
    INSTRUCTIONS = [
      [:load, :immediate, 2], [:load, :absolute, 4], [:load, :indexed, 5],
      [:store, :absolute, 4], [:store, :indexed, 5],
      [:add, :immediate, 2], [:add, :absolute, 4], [:add, :indexed, 5],
      [:mask, :immediate, 2], [:flip, :immediate, 2], [:flip, :absolute, 4],
      [:compare, :immediate, 2], [:bump, :absolute, 5], [:halve, :implied, 1],
      [:set_index, :immediate, 2], [:next_index, :implied, 1], [:swap, :implied, 1],
      [:set_count, :immediate, 2], [:repeat, :absolute, 3],
      [:jump, :absolute, 3], [:if_zero, :absolute, 3],
      [:unless_zero, :absolute, 3], [:unless_carry, :absolute, 3],
      [:call, :absolute, 5], [:leave, :implied, 4],
      [:listen, :implied, 1], [:resume, :implied, 5]
    ].freeze

    attr_reader :executed, :branches, :calls, :interrupts, :reads, :writes

    def initialize(bus)
      @bus = bus
      @accumulator = 0
      @index = 0
      @count = 0
      @spare_accumulator = 0
      @spare_index = 0
      @spare_zero = false
      @spare_carry = false
      @program_counter = ROM_START
      @stack_pointer = 0xff
      @address = 0
      @zero = false
      @carry = false
      @listening = false
      @interrupt_pending = false
      @budget = 0
      @executed = 0
      @branches = 0
      @calls = 0
      @interrupts = 0
      @reads = 0
      @writes = 0
    end

    def interrupt
      @interrupt_pending = true
    end

    def run(cycles)
      @budget += cycles
      while @budget > 0
        enter_handler if @interrupt_pending && @listening
        operation, addressing, cost = INSTRUCTIONS[fetch]
        send(addressing)
        send(operation)
        @budget -= cost
        @executed += 1
      end
    end

    private

    def read(address)
      @reads += 1
      @bus.read(address)
    end

    def write(address, byte)
      @writes += 1
      @bus.write(address, byte)
    end

    def fetch
      @program_counter += 1
      read(@program_counter - 1)
    end

    def push(byte)
      write(STACK_PAGE + @stack_pointer, byte)
      @stack_pointer = (@stack_pointer - 1) & 0xff
    end

    def pull
      @stack_pointer = (@stack_pointer + 1) & 0xff
      read(STACK_PAGE + @stack_pointer)
    end

    def result(value)
      byte = value & 0xff
      @zero = byte == 0
      byte
    end

    def branch(taken)
      return unless taken
      @branches += 1
      @program_counter = @address
    end

    # The handler runs on a second set of registers.
    def exchange_registers
      @accumulator, @spare_accumulator = @spare_accumulator, @accumulator
      @index, @spare_index = @spare_index, @index
      @zero, @spare_zero = @spare_zero, @zero
      @carry, @spare_carry = @spare_carry, @carry
    end

    def enter_handler
      @interrupts += 1
      @interrupt_pending = false
      @listening = false
      exchange_registers
      @address = FRAME_HANDLER
      call
    end

    def implied; end

    def immediate
      @address = @program_counter
      @program_counter += 1
    end

    def absolute
      low = fetch
      @address = fetch << 8 | low
    end

    def indexed
      @address = (absolute + @index) & 0xffff
    end

    def load
      @accumulator = result(read(@address))
    end

    def store
      write(@address, @accumulator)
    end

    def add
      sum = @accumulator + read(@address)
      @carry = sum > 0xff
      @accumulator = result(sum)
    end

    def mask
      @accumulator = result(@accumulator & read(@address))
    end

    def flip
      @accumulator = result(@accumulator ^ read(@address))
    end

    def compare
      difference = @accumulator - read(@address)
      @carry = difference >= 0
      result(difference)
    end

    def bump
      write(@address, result(read(@address) + 1))
    end

    def halve
      @carry = @accumulator & 1 == 1
      @accumulator = result(@accumulator >> 1)
    end

    def set_index
      @index = read(@address)
    end

    def next_index
      @index = result(@index + 1)
    end

    def swap
      @accumulator, @index = @index, @accumulator
    end

    def set_count
      @count = read(@address)
    end

    def repeat
      @count = (@count - 1) & 0xff
      branch(@count != 0)
    end

    def jump
      branch(true)
    end

    def if_zero
      branch(@zero)
    end

    def unless_zero
      branch(!@zero)
    end

    def unless_carry
      branch(!@carry)
    end

    def call
      @calls += 1
      push(@program_counter >> 8)
      push(@program_counter & 0xff)
      @program_counter = @address
    end

    def leave
      low = pull
      @program_counter = pull << 8 | low
    end

    def listen
      @listening = true
    end

    def resume
      exchange_registers
      leave
      listen
    end
  end

  # Reads statements such as "load #1", "store ball_x" and "add tiles,i".
  class Assembler
    SIZES = { implied: 1, immediate: 2, absolute: 3, indexed: 3 }.freeze

    def initialize(symbols)
      @symbols = symbols.dup
    end

    def assemble(source)
      statements = []
      address = Cpu::ROM_START
      source.split("\n").each do |line|
        words = line.split(" ")
        @symbols[words.shift.chop] = address if words.first.end_with?(":")
        statements << words
        address += SIZES[addressing_of(words[1])]
      end
      statements.flat_map { |name, operand| encode(name.to_sym, operand) }
    end

    private

    def addressing_of(operand)
      return :implied unless operand
      return :immediate if operand.start_with?("#")
      operand.end_with?(",i") ? :indexed : :absolute
    end

    def encode(operation, operand)
      addressing = addressing_of(operand)
      opcode = Cpu::INSTRUCTIONS.index { |entry| entry.first(2) == [operation, addressing] }
      raise ArgumentError, "cannot encode #{operation} #{operand}" unless opcode
      return [opcode] if addressing == :implied
      return [opcode, operand[1..-1].to_i] if addressing == :immediate
      address = @symbols.fetch(operand.split(",").first)
      [opcode, address & 0xff, address >> 8]
    end
  end

  SYMBOLS = {
    "seed" => 0x0000, "ticks" => 0x0001, "hits" => 0x0002,
    "patterns" => 0x2000, "tiles" => 0x2100,
    "control" => 0x3000, "status" => 0x3000, "scroll_x" => 0x3001, "scroll_y" => 0x3002,
    "ball_x" => 0x3003, "ball_y" => 0x3004, "ball_colour" => 0x3006, "ink" => 0x3009
  }.freeze

  # Stirs noise into the tiles, and moves the view and the ball on each frame.
  DEMO = <<-SOURCE
            jump start
    frame:  bump ticks
            load ticks
            store scroll_x
            mask #31
            store ball_x
            load ticks
            halve
            store scroll_y
            flip hits
            mask #15
            store ball_y
            load status
            mask #1
            if_zero done
            bump hits
            load hits
            store ball_colour
    done:   resume
    start:  load #1
            store seed
            store control
            listen
            set_index #0
    stir:   set_count #16
    row:    call noise
            store patterns,i
            add tiles,i
            store tiles,i
            next_index
            repeat row
            compare #200
            unless_carry stir
            store ink
            jump stir
    noise:  load seed
            halve
            unless_carry keep
            flip #184
    keep:   store seed
            leave
  SOURCE

  class Console
    CYCLES_PER_LINE = 60

    attr_reader :cpu, :video

    def initialize(source)
      @bus = Bus.new
      @cpu = Cpu.new(@bus)
      @video = Video.new
      connect(Memory.new(0x200), Memory.new(0x100, Assembler.new(SYMBOLS).assemble(source)))
      @main_loop = Fiber.new { run }
    end

    # Runs until the picture is complete, and returns its digest.
    def next_frame
      @main_loop.resume
    end

    private

    def connect(ram, rom)
      @bus.map(0x00..0x1f, ram.method(:read), ram.method(:write))
      @bus.map([0x20], video.method(:read_pattern), video.method(:write_pattern))
      @bus.map([0x21], video.method(:read_tile), video.method(:write_tile))
      @bus.map([0x30], video.method(:read_status), video.method(:write_register))
      @bus.map(0x80..0xff, rom.method(:read))
    end

    def run
      loop do
        frames = video.frames
        cpu.run(CYCLES_PER_LINE)
        video.run_line
        cpu.interrupt if video.frames > frames
      end
    end
  end
end
