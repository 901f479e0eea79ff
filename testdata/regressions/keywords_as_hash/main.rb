def try; p yield; rescue ArgumentError => e; p e.message; end
try { KeywordsAsHash.give }
try { KeywordsAsHash.take(k: 1) }
