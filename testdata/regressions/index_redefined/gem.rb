module IndexRedefined
  #: (Hash[String, Integer], String) -> untyped
  def self.header(headers, name); headers[name]; end

  #: (Array[Integer], Integer) -> untyped
  def self.item(list, i); list[i]; end

  #: (Array[Integer], Integer) -> untyped
  def self.total(list, n); s = 0; n.times { |i| s += list[i] || 0 }; s; end

  #: (Hash[String, Integer], String) -> untyped
  def self.put(headers, name); headers[name] = 2; headers.keys; end

  #: (String) -> untyped
  def self.char(s); s[1]; end
end
