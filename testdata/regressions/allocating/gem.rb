# Native code takes objects from the free lists, and skips the barriers of young ones, through several collections.
module Allocating
  class Node
    attr_accessor :text, :pair, :following

    def initialize(text, following)
      @text = text
      @pair = nil
      @following = following
    end
  end

  def self.chain(length)
    node = nil
    length.times { |i| node = Node.new(i.to_s, node) }
    node
  end

  # The nodes and the list are old by now, and are all that holds what is made here.
  def self.renew(node, list, word)
    i = 0
    while node
      node.text = word[i % word.size]
      node.pair = [i, "new"]
      list[i % list.size] = Node.new(word + "!", nil)
      node = node.following
      i += 1
    end
  end

  def self.digest(node, list)
    sum = 0
    while node
      sum += node.text.getbyte(0) + node.pair[0] + node.pair[1].size
      node = node.following
    end
    list.each { |kept| sum += kept.text.size }
    sum
  end
end
