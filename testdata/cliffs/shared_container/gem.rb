# One home-made container class, used for elements of several classes.
class Bag
  def initialize = @items = []
  def add(x) = @items << x
  def each
    @items.each { |x| yield x }
  end
end
class Coin; def value = 1; end
class Gem2; def value = 2; end
class Card; def value = 3; end
class Note; def value = 4; end
class Bond; def value = 5; end
class World
  def initialize
    @coins, @other = Bag.new, Bag.new
    200.times { @coins.add(Coin.new) }
    @other.add(Gem2.new); @other.add(Card.new); @other.add(Note.new); @other.add(Bond.new)
  end

  def total(n)
    sum = 0
    n.times { @coins.each { |c| sum += c.value } }
    sum
  end
end
