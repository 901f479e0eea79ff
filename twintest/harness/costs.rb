# Makes the inputs of the cases in costs.txt, each by a method of its name. Every call gives a new object,
# which shares no buffer and which the VM has not yet scanned.
class Inputs
  # The answer is at `at`: the second element, or the last but one.
  attr_reader :size, :at

  # By size. Each collection has to mark these, so all shapes share them.
  TAILS = {}
  TABLES = {}

  def initialize(size, is_wide, is_late)
    @size = size
    @at = is_late ? size - 2 : 1
    @letters = is_wide ? %w[é b 日 d ü f 本] : %w[a b c d e f g]
    @text = filler(@at) + "=" + filler(size - @at - 1)
    @other_text = filler(@at) + "+" + filler(size - @at - 1)
    @prefix = filler(@at) + "="
  end

  def text = "" + @text
  def other_text = "" + @other_text
  def prefix = "" + @prefix
  def line = " " + @text + "\n"
  def mark = "=" + @letters[0]

  def list = [0] + (TAILS[size] ||= (1...size).to_a)
  def other_list = marked(list, -1)
  def words = marked(other_words, "=")
  def other_words = Array.new(size, "word")
  def table = (TABLES[size] ||= list.inject({}) { |all, i| all[i] = i; all }).dup
  def range = 0..at

  def number = 65
  def small = 3
  def real = 0.625
  def digits = "1234"
  def symbol = :size

  private

  def marked(all, answer)
    all[at] = answer
    all
  end

  # That many characters, in words.
  def filler(count) = (@letters.join + " ") * (count / 8) + @letters.first(count % 8).join
end

module Trial
  INPUTS = {}

  # Each round has the inputs of one set. Every set is used twice, so a result that the VM keeps for next time counts.
  def self.columns(inputs, names, sets)
    names.map { |name| Array.new(sets) { inputs.__send__(name) } * 2 }
  end

  def self.run(method, names, shape, sets, repeats)
    inputs = (INPUTS[shape] ||= Inputs.new(*shape))
    columns(inputs, names, 1) if Meter::WEIGHS # whatever `inputs` makes once is now there
    repeats.times { Meter::WEIGHS ? weigh(method, names, inputs, sets) : count(method, names, inputs, sets) }
  end

  # The GC does not see how large the garbage is, and under callgrind a collection takes longer than most trials.
  def self.count(method, names, inputs, sets)
    Meter.measure(Cases, method, arguments(inputs, names, sets))
    @garbage = (@garbage || 0) + inputs.size
    return if @garbage < 2_000_000

    @garbage = 0
    GC.start
  end

  def self.arguments(inputs, names, sets) = [Array.new(2 * sets)] + columns(inputs, names, sets)

  # Prints the outcome, a digest of the results, the bytes that they and the inputs keep, and the allocator's work.
  def self.weigh(method, names, inputs, sets)
    before = Meter.kept_bytes
    held = arguments(inputs, names, sets)
    raised, calls, resized = Meter.measure(Cases, method, held)
    bytes = Meter.kept_bytes - before
    digest = inputs.size <= 1000 ? held.inspect.hash : 0
    puts "#{raised ? raised.class : "ok"} #{digest} #{bytes} #{calls} #{resized}"
    held.clear
  end
end
