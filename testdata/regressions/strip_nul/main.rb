p StripNul.one("\0 a \0")
