module NoBlockSlot
  def self.given = [block_given?, [1].map { block_given? }]
end
