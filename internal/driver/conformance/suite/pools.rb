# The values that probes are tried on. A sample that a call could change is a String, which is copied for
# each call, or a block that makes the value. The constants of floats.rb and LITERALS are defined before this file.
class Pool
  # Edges are few, and are tried in every combination.
  attr_reader :edges

  # The block gives the sweep: many more samples, each of which is tried once or twice.
  def initialize(edges, &sweep)
    @edges = edges
    @make_sweep = sweep
  end

  # Each trial gets the same sweep, whichever trial has made it.
  def sweep = @sweep ||= @make_sweep ? Harness.reseeded(&@make_sweep) : []

  def random
    samples = sweep.empty? || Harness.random(2) == 0 ? edges : sweep
    samples[Harness.random(samples.size)]
  end

  def +(other) = Pool.new(edges + other.edges) { sweep + other.sweep }

  # Operands that only show something together: small Integers, and numbers or texts that are equal or nearly so.
  def self.pairs(left, right)
    pairs = []
    left.sweep.each { |sample| pairs << [sample, sample] } if left.equal?(right)
    if Integer === left.edges.first && Integer === right.edges.first
      (-12..12).each { |a| (-12..12).each { |b| pairs << [a, b] } }
    end
    beside_floats(left) { |integer, float| pairs << [integer, float] } if right.has_floats?
    beside_floats(right) { |integer, float| pairs << [float, integer] } if left.has_floats?
    pairs
  end

  def self.beside_floats(pool)
    pool.sweep.each { |sample| yield(sample, sample.to_f) if Integer === sample }
  end

  def has_floats? = !FLOATS.empty? && Float === edges.last
end

module Samples
  # A VM without Bignums raises for what it cannot hold.
  def self.held(*makers)
    makers.map { |make| (make.call rescue nil) }.select { |n| Integer === n }
  end

  # The Integers on both sides of 2**bits and of its negative.
  def self.around(bits)
    half = held(-> { 1 << (bits - 1) }).first
    return [] unless half
    held(-> { half - 1 + half }, -> { -half - half }, -> { half + half }, -> { -half - half - 1 }, -> { half + half + 1 })
  end

  def self.around_each(all_bits) = all_bits.inject([]) { |found, bits| found + around(bits) }

  def self.times(count) = (1..count).map { yield }

  def self.random_integer
    n = Harness.random(1 << Harness.random(30))
    n = held(-> { n * Harness.random(1 << 29) }).first || n if Harness.random(2) == 0
    Harness.random(2) == 0 ? n : 0 - n
  end

  def self.random_text(alphabet, size)
    text = ""
    size.times { text += alphabet[Harness.random(alphabet.size)] }
    text
  end

  # Each byte alone, and at each end of a text.
  def self.texts_with_each_byte
    texts = []
    256.times do |n|
      byte = Harness.byte(n)
      texts << byte << byte + " aB" << "aB " + byte
    end
    texts
  end

  # Sizes around those at which a VM may change how it stores or scans something.
  SIZES = [2, 3, 4, 5, 7, 8, 9, 10, 11, 12, 15, 16, 17, 23, 24, 27, 28, 31, 32, 33, 63, 64, 65, 127, 128, 129, 255, 256, 257, 1025]
end

module Pools
  small = [0, 1, -1, 2, -2, 3, -3, 5, -6, 9, 10, 16, 31, 32, 36, 37, 62, 63, 64, -63, -64, 127, 128, 255, 256]
  # Beyond 64 bits nothing is native, and some VMs hang in ** or run out of memory in >>.
  integers = small + Samples.around_each([30, 31, 53, 62]) + Samples.around(63).first(2)
  more_integers = -> { (-40..130).to_a + Samples.around_each(8..62) + Samples.times(100) { Samples.random_integer } + LITERALS }
  INTEGER = Pool.new(integers, &more_integers)
  SMALL = Pool.new(small) { (-70..130).to_a }
  FEW = Pool.new([0, 1, -1, 2, 3, -4, 30, 200])
  FEW_AND_HUGE = Pool.new(FEW.edges + integers.last(2))
  BIT = Pool.new([0, 1])
  # Some VMs crash when they divide the smallest by -1.
  DIVISIBLE_INTEGER = Pool.new(integers.first(integers.size - 1)) { INTEGER.sweep }
  # What some VMs make of the others depends on their addresses.
  is_comparable = ->(n) { !Traits.FixnumsOnly || Harness.inline?(n) }
  COMPARABLE_INTEGER = Pool.new(integers.select(&is_comparable)) { INTEGER.sweep.select(&is_comparable) }

  FLOAT = Pool.new(FLOATS) do
    next [] if FLOATS.empty?
    quarters = (-20..20).map { |n| n.to_f / 4 }
    quarters + Samples.times(150) { Samples.random_integer.to_f / (Harness.random(1000) + 1) }
  end

  texts = ["", "a", "b", "ab", "abcabc", " a b\t\n", "a,b,,c,,", ",", " ", "Ab\r\n", "a\0b", "\0", "12", "-0x1f", "1_0.5e2x",
           "9" * 25, "a-c", "^b", "z-a", "010", "-1.5", "\\0\\`\\'", "é", "aéb€é", "😀", "\xA9", "\xC3", "a\xE2\x82", "\xFFa",
           "long enough not to be embedded, é"]
  STRING = Pool.new(texts + [-> { "ab".freeze }, -> { ("shared " * 9)[1, 50] }]) do
    Samples.texts_with_each_byte +
      Samples::SIZES.map { |size| Samples.random_text(["a", "b", "Z", " ", ","], size) } +
      Samples.times(30) { Samples.random_text(["a", "é", "€", " ", "\n"], Harness.random(12)) } +
      Samples.times(30) { Samples.random_text(["0", "1", "7", "9", "-", "_", ".", " "], Harness.random(6)) }
  end
  FEW_STRINGS = Pool.new(["", "x", "A-Z", "é", "\xC3", "\\&"])

  NILCLASS = Pool.new([nil])
  TRUECLASS = Pool.new([true])
  FALSECLASS = Pool.new([false])
  SYMBOL = Pool.new([:a, :+, :"", :"a b", :"é", :a_symbol_that_is_not_inline])

  count_to = ->(size) { (0...size).map { |i| i } }
  table_of = ->(keys) { keys.inject({}) { |hash, key| hash[key] = hash.size; hash } }
  ARRAY = Pool.new([
    -> { [] }, -> { [1] }, -> { [nil, false] }, -> { [1, 2, 3] }, -> { ["a", :b, -3, "é"] }, -> { ["b", "a", "é", "a"] },
    -> { [Comparable, 1, :a, Comparable] }, -> { count_to.call(40).map { |i| i % 7 } }, -> { [1, 2].freeze },
    -> { count_to.call(30) }, -> { count_to.call(30)[2, 25] }, -> { [[1, 2], [3], 4] }
  ] + ARRAYS_WITH_FLOATS) do
    Samples::SIZES.first(26).map do |size|
      elements = Samples.times(size) { Harness.random(20) }
      -> { [] + elements }
    end
  end
  HASH = Pool.new([
    -> { {} }, -> { { a: 1, "a" => 2, 1 => 3, nil => 5 } }, -> { { [1] => 1 } }, -> { { a: 1 }.freeze },
    -> { Hash.new(7) }, -> { Hash.new { |hash, key| hash[key] = 8 } },
    -> { hash = table_of.call(count_to.call(40)); hash.delete(0); hash }, -> { table_of.call([1] + FLOATS.first(4)) }
  ]) { Samples::SIZES.first(23).map { |size| -> { table_of.call(count_to.call(size)) } } }
  RANGE = Pool.new([0..0, 0...0, 0..-1, 1..2, 1...-1, -2..-1, 2..1, 3..9, 4..9, -9..1, (1..nil), (nil..1), "a".."b"] + RANGES_OF_FLOATS) do
    Samples.times(60) { Range.new(Harness.random(20) - 10, Harness.random(20) - 10, Harness.random(2) == 0) }
  end

  OWN_ARRAY = Pool.new([-> { OwnArray.new(2, 7) }])
  OWN_HASH = Pool.new([-> { OwnHash.new(7) }])
  HEIR_ARRAY = Pool.new([-> { HeirArray.new }, -> { HeirArray.new(3, 7) }, -> { HeirArray.new(2, 7).freeze }])
  HEIR_HASH = Pool.new([-> { HeirHash.new }, -> { HeirHash.new(7).replace({ 1 => 2 }) }, -> { HeirHash.new.freeze }])
  OWN_STRING = Pool.new([-> { OwnString.new("ab") }])
  OWN_OBJECT = Pool.new([OwnObject.new, OwnObject.new])
  PLAIN_OBJECT = Pool.new([PlainObject.new, PlainObject.new])
  tuples = [[], [1, 2], [-1, 1 << 29], [:a, "é"], [nil, true], [false, PLAIN_OBJECT.edges.first], count_to.call(20)]
  TUPLE = Pool.new((tuples + [[2, 1], [[1], 2]]).map { |parts| -> { [] + parts } })
  # Some VMs hash a Struct by its address.
  hashes_pairs = Object.const_defined?(:Pair) && Pair.new(1, 2).hash == Pair.new(1, 2).hash
  pairs = hashes_pairs ? tuples.map { |parts| Pair.new(parts[0], parts[1]) } : []
  # Some are about to get an index, or a larger one.
  KEYED_HASH = Pool.new([3, 16, 24, 40].map do |size|
    filler = count_to.call(size).map { |i| [i, 7] }
    [tuples, pairs, PLAIN_OBJECT.edges].map { |keys| -> { table_of.call((keys + filler).first(size)) } }
  end.inject([]) { |all, makers| all + makers })
  ANY = Pool.new([1, nil, :a, "a", true, false, 0, 39, 1..2, Comparable, -> { "é".freeze }, -> { [1] }, -> { {} }] +
                 Samples.around(63).first(2).select(&is_comparable) + FLOATS.first(3) +
                 OWN_ARRAY.edges + OWN_STRING.edges + PLAIN_OBJECT.edges.first(1))
  FEW_OF_ANY = Pool.new([nil, 1, -2, :a, -> { [] }, -> { [7, "a"] }])
end
