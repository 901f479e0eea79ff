module HashSubclass
  class Loose < Hash
    alias_method :plain_read, :[]
    alias_method :plain_store, :[]=

    def [](key) = plain_read(key.to_s)
    def []=(key, value)
      plain_store(key.to_s, value)
    end

    def both(key) = [self[key], self.[](key)]

    def count_up(keys)
      keys.each { |key| self[key] = (plain_read(key.to_s) || 0) + 1 }
      keys.map { |key| both(key) }
    end
  end
end
