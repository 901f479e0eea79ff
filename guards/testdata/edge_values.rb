# Values at the edges of each kind, and a way to call a method with every combination of them.
# Each value is a block, so that a call which changes it does not affect the next.
module Edges
  def self.constants_of(values) = values.map { |value| -> { value } }

  # A VM without Bignums raises for what it cannot hold.
  def self.around(bits)
    half = 1 << (bits - 1)
    [-> { half - 1 + half }, -> { -half - half }, -> { half + half }, -> { -half - half - 1 }].map do |make|
      make.call
    rescue RangeError
      nil
    end.compact
  rescue RangeError
    []
  end

  small = [0, 1, -1, 2, -2, 3, -3, 5, -6, 9, 10, 16, 31, 32, 36, 37, 62, 63, 64, -63, -64, 127, 128, 255, 256]
  SMALL = constants_of(small)
  # Beyond 64 bits nothing is native, and some VMs hang in ** or run out of memory in >>.
  INTEGER = SMALL + constants_of([30, 31, 53, 62].map { |bits| around(bits) }.flatten + around(63).first(2))
  FEW = constants_of([0, 1, -1, 2, 3, -4, 30, 200])

  FLOAT = constants_of(
    [0.0, 0.0 * -1, 1.0, -1.0, 0.5, -0.5, 1.5, 2.5, -2.5, 0.1, 0.49999999999999994, 3.0, 1e-310, 1e15, 1e300, -1e300] +
    [30, 31, 53, 62, 63].map { |bits| [2.0**bits, -(2.0**bits), 2.0**bits - 0.5] }.flatten +
    [Float::INFINITY, -Float::INFINITY, Float::NAN]
  )

  texts = ["", "a", "b", "ab", "abcabc", " a b\t\n", "a,b,,c,,", ",", " ", "Ab\r\n", "a\0b", "\0", "12", "-0x1f", "1_0.5e2x",
           "9" * 25, "a-c", "^b", "z-a", "010", "-1.5", "\\0\\`\\'", "é", "aéb€é", "😀", "\xA9", "\xC3", "a\xE2\x82", "\xFFa", "long enough not to be embedded, é"]
  STRING = texts.map { |text| -> { "" + text } } + [-> { "ab".freeze }, -> { ("shared " * 9)[1, 50] }]
  FEW_STRINGS = ["", "x", "A-Z", "é", "\xC3", "\\&"].map { |text| -> { "" + text } }
  NILCLASS = constants_of([nil])
  TRUECLASS = constants_of([true])
  FALSECLASS = constants_of([false])
  SYMBOL = constants_of([:a, :+, :"", :"a b", :"é", :a_symbol_that_is_not_inline])

  ARRAY = [
    -> { [] }, -> { [1] }, -> { [nil, false] }, -> { [1, 2, 3] }, -> { ["a", :b, -3, "é"] }, -> { [[1, 2], [3], 1.5] },
    -> { [3, 1.0, 1, -0.0, 3, nil, 0] }, -> { [2.5, 1, -7, 1] }, -> { ["b", "a", "é", "a"] }, -> { [Comparable, 1, :a, Comparable] },
    -> { [Float::NAN, 1] }, -> { [[1, 2], [3], 2.5] }, -> { Array.new(40) { |i| i % 7 } },
    -> { [1, 2].freeze }, -> { Array.new(30) { |i| i } }, -> { Array.new(30) { |i| i }[2, 25] }
  ]
  HASH = [
    -> { {} }, -> { { a: 1, "a" => 2, 1 => 3, 1.0 => 4, nil => 5 } }, -> { { [1] => 1, 0.0 => 2 } }, -> { { a: 1 }.freeze },
    -> { Hash.new(7) }, -> { Hash.new { |hash, key| hash[key] = 8 } },
    -> { hash = {}; 40.times { |i| hash[i] = i }; hash.delete(0); hash }
  ]
  RANGE = constants_of([0..0, 0...0, 0..-1, 1..2, 1...-1, -2..-1, 2..1, 3..9, 4..9, -9..1, (1..nil), (nil..1), 0.5..1.5, "a".."b"])
  ANY = constants_of([nil, true, false, 0, 1, 39, 1.0, 0.0 * -1, :a, 1..2, Comparable]) +
        [-> { around(63).last }, -> { "a" }, -> { "é".freeze }, -> { [1] }, -> { {} }]
  FEW_OF_ANY = constants_of([nil, 1, -2, :a]) + [-> { [] }, -> { [7, "a"] }]

  def self.combine(pools, chosen = [], &block)
    return yield(chosen.map(&:call)) if chosen.size == pools.size
    pools[chosen.size].each { |make| combine(pools, chosen + [make], &block) }
  end

  def self.call_with_all(owner, name, *pools)
    combine(pools) do |values|
      result = begin
        owner.__send__(name, *values)
      rescue => error
        error
      end
      shown = show(result)
      # A result that shares memory with an operand shows when it is changed.
      result << "!" if (String === result || Array === result) && !result.frozen?
      puts "#{shown} from #{values.inspect}"
    end
  end
end
