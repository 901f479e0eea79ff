# nil, true and false are keys like Symbols, for as long as their eql? is the core's.
module SpecialKeys
  def self.count(tally, keys)
    keys.each { |key| tally[key] = (tally[key] || 0) + 1 }
    tally
  end

  def self.look(table, keys)
    keys.map { |key| [table[key], table.key?(key)] }
  end

  def self.under_nil(table, rounds)
    found = nil
    rounds.times { found = table[nil] }
    found
  end
end
