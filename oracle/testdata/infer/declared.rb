class Shape
  def area
    0
  end
end

class Disc < Shape
  def area
    3.14
  end
end

class Declared
  attr_reader :rate #: Float

  def areas(shapes) #=> shapes: Array
    shapes.each { |shape| shape.area } #=> shape: Disc | Shape; area: Integer | Float
  end

  def numeric(n, key: 1) #=> n: Integer | Float; key: Integer
    n
  end

  def says_void
    1
  end

  def says_integer
    @count = nil
    "text"
  end

  def believes
    says_void #=> says_void: Integer
    says_integer #=> says_integer: Integer | String
    p @count #=> @count: Integer?
    tested(0.5)
  end

  def tested(n) #=> n: Integer | Float | nil
    n.nil?
  end

  def fold
    yield(1) #=> yield: String
  end

  def aliased(tree) #=> tree: Integer | Array
    tree
  end

  def keys(table)
    table.each { |key, value| key } #=> key: Symbol | String; value: Float
  end

  def read(port)
    port.read(1) #=> read: String?
    Port::BAUD #=> BAUD: Integer
  end

  #: (Symbol) -> void
  #: (String,
  #|  ?Float) -> void
  def inline(name, scale = 1) #=> name: Symbol | String; scale: Float
    rate #=> rate: Float
  end

  #:nodoc:
  def undocumented(x) #=> x: untyped
  end
end
