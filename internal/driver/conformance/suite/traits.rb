# A probe for each field of guards.Behaviour, under its name. Each runs as bytecode in a process of its own,
# so it may leave the core changed. One that raises counts as false. Where a trait spans several rules, it holds only if
# all of them show it, so that a change to one of them turns off that rule and not the others.
module Traits
  class Secretive
    def peek(other) = other.shared
    def hidden = true
    def shared = true
    private :hidden
    protected :shared
  end

  class TakesKeyword
    def take(key: nil) = key
    def given?(key: nil) = block_given?
    def one(argument) = argument
  end

  class PassesKeywords < TakesKeyword
    def take(**keywords)
      super
      keywords
    end
  end

  def self.raises?
    yield
    false
  rescue StandardError
    true
  end

  # Replaces an operator in each of the classes, and says whether any case of the block then reaches it.
  def self.reaches?(operators, *owners)
    # Once an operator is gone, each no longer works.
    redefinitions = []
    owners.each { |owner| operators.each { |operator| redefinitions << owner << operator } }
    $reached = false
    while (owner = redefinitions.shift)
      owner.define_method(redefinitions.shift) { |*| $reached = true }
    end
    yield
    $reached
  end

  def self.numbers = FLOATS.empty? ? [Integer] : [Integer, Float]

  def self.Visibility = raises? { Secretive.new.hidden }

  def self.AdmitsProtected = self.Visibility && !raises? { Secretive.new.peek(Secretive.new) }

  def self.CopiesKeywords = !PassesKeywords.new.take(key: 1).empty?

  # Without the flag, block_given? reads the register of the keywords.
  def self.FlagsKeywords = !TakesKeyword.new.given?

  def self.OverlooksKeywords = raises? { TakesKeyword.new.one(key: 1) }

  def self.StoresByIndex
    list = []
    !reaches?([:[]=], Array) { list[0] = 1 }
  end

  def self.IndexesByType
    one = 1
    OwnArray.new(2, 7)[one] == 7 || OwnHash.new(7)[one] == 7 || OwnString.new("ab")[one] == "b"
  end

  def self.SendsFirstChar
    text = "ab"
    one = 1
    !reaches?([:[]], String) { text[one] } && text[0] == true
  end

  def self.RedefinableIndexing
    one = 1
    reaches?([:[]], String) { "ab"[one] } && reaches?([:[]], Hash) { {}[one] } && reaches?([:[]], Array) { [1, 2][one] }
  end

  def self.RedefinableOperators
    a = 3
    b = FLOATS.first || 2
    text = "a"
    reaches?([:+, :-, :*, :/, :<, :<=, :>, :>=], String, *numbers) do
      [a + a, a - a, a * a, a / a, a < a, a <= a, a > a, a >= a, b + b, b * b, b < b, text + text]
    end
  end

  def self.ComparesSymbols
    a = :a
    !reaches?([:==], Symbol) { a == :b }
  end

  def self.SendsEqualToItself
    object = OwnObject.new
    (object == object) != true
  end

  def self.ComparesExactly
    return false if FLOATS.empty?
    odd = [24, 53].map { |bits| ((1 << bits) + 1 rescue 1) }
    odd.any? { |n| (Harness.inline?(n) || !self.FixnumsOnly) && n > n.to_f && n.to_f < n && !(n == n.to_f) }
  end

  # Two equal Integers on the heap have different addresses.
  def self.FixnumsOnly
    [30, 62].any? do |bits|
      a = (1 << bits rescue 0)
      b = (1 << bits rescue 0)
      a < b || b < a
    end
  end

  def self.TruncatesFloats = !Harness.boxes_whole_floats?

  def self.NarrowsLiterals = Harness.has_bignum_literal?(&WIDE_LITERAL) && Harness.inline?(WIDE_LITERAL.call)

  def self.StripsLeadingNUL = "\0a".lstrip == "a" && "\0a".strip == "a"
end
