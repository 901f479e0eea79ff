# Native code probes a Hash's index itself, and stores in place under a key that is there.
module IndexedHashes
  #: (Hash[untyped, Integer], Array[untyped]) -> Array[untyped]
  def self.tally(counts, keys)
    keys.each { |key| counts[key] = (counts[key] || 0) + 1 }
    keys.map { |key| counts.key?(key) && counts[key] }
  end

  #: (Hash[untyped, untyped], Array[untyped]) -> void
  def self.label(table, keys)
    keys.each { |key| table[key] = "label of #{key}" }
  end
end
