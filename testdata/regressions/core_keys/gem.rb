# The core's Ruby passes on keys of any class, and compares them with markers of its own.
module CoreKeys
  def self.cut(texts, keys) = texts.zip(keys).map { |text, key| [text.slice!(key), text] }

  def self.without(list, unwanted) = unwanted.map { |element| [list.delete(element), list.size] }

  def self.step_counter(n)
    [n.__coerce_step_counter(3, 4), n.__coerce_step_counter(3)]
  rescue ArgumentError, NoMethodError => e
    e.class
  end
end
