def outcome
  yield
rescue => e
  [e.class, e.message]
end

large = outcome { (1 << 30) * (1 << 30) + 12_345 }
numbers = [0, 3, -7, 0x3fff_fff1, large].grep(Integer)
limits = [0xffff, 1_000_003, 1 << 20, 0, -5, large].grep(Integer)
numbers.each do |a|
  numbers.each do |b|
    next if (a < 0 || b < 0) && (a == large || b == large) # VMs disagree about negative Bignums

    p limits.map { |m| [outcome { ModularProducts.masked(a, b, m.abs) }, outcome { ModularProducts.stepped(a, b, 9, m.abs) }] }
    p limits.map { |m| outcome { ModularProducts.remainder(a, b, 11, m) } }, outcome { ModularProducts.kept(a, b, []) }
  end
end
