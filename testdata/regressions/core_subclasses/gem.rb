module CoreSubclasses
  class Table < Hash
    def [](key) = super(key.to_s)
    def []=(key, value); super(key.to_s, value); end
    def get(key) = (table = self)[key]
  end

  class Ring < Array
    def [](i) = :ring
    def get(i) = (ring = self)[i]
    def head = (ring = self)[0]
  end

  class Text < String
    def +(other) = :plus
    def [](i) = :index
    def add(other) = (text = self) + other
    def get(i) = (text = self)[i]
  end
end
