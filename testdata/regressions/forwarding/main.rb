def show
  p yield
rescue => e
  p e.class, e.message, e.backtrace
end

child = Forwarding::Child.new
40.times do
  show { [child.all, child.all(1, 2), child.ends(1, 2), child.ends(1, 2, 3, 4), child.ends(0, 1, 2)] }
  [[5, 3], [5], [1, 2, 3]].each do |list|
    show { child.pair(*list) }
    show { child.point(list) }
    show { child.spread(list) }
  end
  show { [child.paint(1), child.paint(1, color: 3), child.paint(1, color: 3, size: 9) { 1 }] }
  show { [child.loose, child.loose(a: 1)] }
  [{ z: 5 }, { "s" => 1 }, { [1] => 2 }, 7].each { |hash| show { child.joined({ a: 1 }, hash) } }
  (1..3).each { |n| show { [child.by_text(n), child.held(n)] } }

  child.asks
  p child.ask
  kept = child.asks { 1 }
  p child.ask, kept.call
  Forwarding::Child.define_method(:redefined, &kept)
  p child.redefined, child.redefined { 1 }
end
