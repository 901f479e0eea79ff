# + and format resize the buffer themselves, and dup shares one.
module SnugStrings
  #: (String, Integer) -> Array[String]
  def self.lines(body, count)
    all = []
    count.times { |i| all << "<" + body + ">" + "\n" << "#{body}#{i}" + "!" << format("%s:%08d|%-30s|", body, -i, i) }
    all
  end

  #: (String) -> String
  def self.copy(text)
    copy = ""
    text.size.times { |i| copy += text[i] }
    copy
  end

  #: (String) -> Array[String]
  def self.after_sharing(text)
    first = text + "a"
    kept = first.dup
    first += "b"
    [first, kept, (first + "c") << "d" * 100]
  end

  #: (Array[Integer]) -> Array[Array[Integer]]
  def self.snapshots(table)
    all = [table.dup, [*table]]
    table[0] = -1
    all[0] << 1
    all << table.dup
  end
end
