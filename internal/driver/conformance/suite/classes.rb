# Classes that probes are tried on. They are part of the gem, so that native code knows their methods.

class OwnArray < Array
  def [](index) = :own
  def []=(index, value)
    self << :own
  end
end

class OwnHash < Hash
  def [](key) = :own
  def []=(key, value)
    store(:own, value)
  end
end

class HeirArray < Array
end

class HeirHash < Hash
end

class OwnString < String
  def [](index) = :own
  def +(other) = :own
end

class OwnObject
  def ==(other) = :equal
  def +(other) = :plus
  def -(other) = :minus
  def *(other) = :times
  def /(other) = :over
  def <(other) = :less
  def <=(other) = :at_most
  def >(other) = :greater
  def >=(other) = :at_least
  def [](index) = :element
  def []=(index, value)
    :stored
  end

  def hidden = :hidden
  private :hidden
end

class PlainObject
  LIMIT = 7
end

Pair = Struct.new(:left, :right) if Object.const_defined?(:Struct)
