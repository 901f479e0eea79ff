[0, 3, 9].each { |i| try { MissingSlices.equal("abc", i) } }
