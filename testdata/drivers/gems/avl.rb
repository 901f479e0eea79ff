rounds = (ARGV[0] || 1).to_i
tree = AvlTree.new
count = rounds * 20
count.times { |i| tree.insert(i * 7919 % 10007, i) }
sum = 0
count.times { |i| sum += tree[i * 7919 % 10007] || 0 }
puts sum
