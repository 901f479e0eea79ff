module Hoisting
  def self.sum(text)
    sum = i = 0
    sum += text.getbyte((i += 1) - 1) while i < text.bytesize
    sum
  end

  # The VM makes the call, and the String has moved when the loop comes back.
  def self.sum_while_growing(text, grower)
    sum = i = 0
    while i < text.bytesize
      grower.call(i) if i == 2
      sum += text.getbyte(i)
      i += 1
    end
    sum
  end

  def self.double(list)
    i = 0
    list << list[(i += 1) - 1] * 2 while i < list.size && i < 20
    list.size
  end

  def self.either(items, n)
    sum = 0
    sum += items.is_a?(String) ? items.bytesize : items.size while (n -= 1) > 0
    sum
  end
end
