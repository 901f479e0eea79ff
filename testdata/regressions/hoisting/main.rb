text = "abcd".dup
p Hoisting.sum(text), Hoisting.sum("x" * 100), Hoisting.sum_while_growing(text, ->(_) { text << "y" * 200 })
p Hoisting.double([1]), Hoisting.either("abc", 4), Hoisting.either([1, 2], 4)
