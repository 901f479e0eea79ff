try { HiddenFrame.new.run({ a: 1 }, 1) }
