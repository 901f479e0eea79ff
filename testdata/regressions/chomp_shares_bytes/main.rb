text = "the first line of it\nand the second line\n"
short = ChompSharesBytes.chomped([text])[0]
p short.lines
p short.casecmp(text)
digits = "0.0000000000000000000000000001e+27\n"
p ChompSharesBytes.heads([digits], "")[0].to_f
p ChompSharesBytes.heads(["a" * 30 + "\n"], "")[0].lines
