try { BrokenSuffix.ends?("ba\xE2\x82") }
