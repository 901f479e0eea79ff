module CoreCalls
  class Point
    attr_accessor :x

    def initialize(x)
      @x = x
      freeze
    end
  end

  def self.divide(a, b)
    quotient, remainder = a.divmod(b)
    [quotient, remainder, a.divmod(7)]
  end

  def self.affixes(s) = [s.start_with?("a", "é"), s.end_with?("c", "", "é"), s.end_with?("x", "y")]

  def self.frozen_text(s)
    text = s + "!"
    states = [text.frozen?, "a".frozen?, [].frozen?, text.freeze.frozen?, [s].freeze.frozen?, text + "?", text]
    text << "x"
  rescue => error
    states << error.class
  end

  def self.frozen_object(x)
    point = Point.new(x)
    point.x = 2 if x > 0
    point.frozen?
  end

  # The result of each call is its receiver, so + must not build on it in place.
  def self.aliased(s)
    text = s + "b"
    same = text.upcase!
    [text + "c", same]
  end

  # An edit moves the characters that an earlier index or slice has found.
  def self.edited(s)
    part = s[1, 2]
    before = [s[2], s.size]
    s[0] = "€€"
    s.insert(0, "x")
    [part, before, s[2], s.size, s]
  end

  def self.search(list, wanted) = [list.index(wanted), list == [1, wanted], list - [wanted], list.delete(wanted), list]
  def self.ends(n) = [(1..n).first, (1...n).last]
  def self.part(s) = s["b"]
end
