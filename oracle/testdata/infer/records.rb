class Records
  def token(text)
    { kind: :word, text: text.upcase, at: 1 }
  end

  def read
    t = token("a")
    t[:at] #=> []: Integer
    t.fetch(:kind) #=> fetch: Symbol
    t[:weight] = 0.5
    t[:weight] #=> []: Float
    t.fetch(:missing, "none") #=> fetch: String
  end

  def sum(rows, column) #=> column: untyped
    rows.each { |row| row[column] } #=> row: Array | Hash
  end

  def same(a, b) #=> a: String | Array
    a.size.times { |i| return false unless a[i] == b[i] }
  end

  def quiet(verbose: false) #=> verbose: bool
    @verbose = verbose
  end
end

# A helper that serves many purposes does not mix up their classes.
class Mixed
  def pass(x)
    x
  end

  def fill
    [pass(1), pass(0.5), pass(:a), pass("b"), pass([1]), pass({})]
  end

  def use
    pass([1]).push(2) #=> pass: Array
    1.5 * pass(2) #=> pass: Integer
  end

  def keep(source)
    @lines = source.respond_to?(:foreign) ? source.foreign : []
  end

  def first
    @lines.push(1) #=> @lines: Array
  end
end
