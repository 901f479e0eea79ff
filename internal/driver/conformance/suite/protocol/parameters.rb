# Arguments are bound as the VM binds them, at an entry and in a call that is inlined.
module Parameters
  def self.optional(a, b = :b, *rest, z) = [a, b, rest, z]
  def self.keywords(a, key: :default, **more) = [a, key, more]
  def self.required(key:) = key
  def self.table(a) = a
  def self.pair = yield([1, 2])

  def self.inlined(x)
    [optional(x, 2), optional(x, 2, 3, 4, 5), keywords(x), keywords(x, key: 2, other: 3), table(key: x), optional(*[x, 2])]
  end

  def self.spread = [pair { |a| a }, pair { |a, b| [b, a] }, pair { |a, *rest| rest }, pair { |a, b, c| c }]
end

# The script.
try { [Parameters.optional(1, 2), Parameters.optional(1, 2, 3), Parameters.optional(*(1..20).to_a)] }
try { [Parameters.keywords(1), Parameters.keywords(1, key: 2, other: 3), Parameters.keywords({ key: 1 })] }
try { Parameters.required(key: 1) }
try { Parameters.required }
try { Parameters.required(key: 1, other: 2) }
try { Parameters.table(key: 1) }
try { Parameters.inlined(1) }
try { Parameters.spread }
