table = CoreSubclasses::Table.new
table[:a] = 1
ring = CoreSubclasses::Ring.new << 1
text = CoreSubclasses::Text.new("ab")
p table.get(:a), ring.get(0), ring.head, text.add("c"), text.get(0)
