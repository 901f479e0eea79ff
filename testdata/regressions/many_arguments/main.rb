p ManyArguments.sum(1, 2, 3)
# A block that the method does not use makes its entry decline.
p(ManyArguments.all(1, 2, 3, 4, 5, 6) {})
p(ManyArguments.sum(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12) {})
p ManyArguments.all(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, k: 1)
