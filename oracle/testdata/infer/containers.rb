# Each user of a container class or a shared method gets back what it put in.
class Bag
  def self.of(first) = new.add(first)

  def initialize
    @items = []
  end

  def add(x) #=> x: Bond | Card | Coin | Jewel | Note
    @items << x
    self
  end

  def first = @items[0]

  def each
    @items.each { |x| yield x }
  end
end

class Drawer
  def initialize
    @bag = Bag.new
  end

  def put(x) = @bag.add(x)
  def take = @bag.first
end

class Box
  attr_reader :content

  def initialize(content)
    @content = content
  end
end

class Coin; def value = 1; end
class Jewel; def value = 2; end
class Card; def value = 3; end
class Note; def value = 4; end
class Bond; def value = 0.5; end

class World
  def initialize
    @coins = Bag.new
    @others = Bag.new
    @coins.add(Coin.new)
    @others.add(Jewel.new).add(Card.new).add(Note.new).add(Bond.new)
  end

  def total
    @coins.each do |coin| #=> coin: Coin
      coin.value #=> value: Integer
    end
    @others.each do |other| #=> other: Bond | Card | Jewel | Note
      other.value #=> value: Integer | Float
    end
  end

  def from_a_factory
    Bag.of(Card.new).first.value #=> first: Card?
    Bag.of(Note.new).first.value #=> first: Note?
  end

  def nested
    top = Drawer.new
    bottom = Drawer.new
    top.put(Coin.new)
    bottom.put(Bond.new)
    top.take.value #=> take: Coin?
    bottom.take.value #=> take: Bond?
  end

  def attributes
    Box.new("a").content #=> content: String
    Box.new(:a).content #=> content: Symbol
  end

  def twice
    yield
    yield
  end

  def blocks
    twice { 1 } #=> twice: Integer
    twice { "a" } #=> twice: String
  end
end
