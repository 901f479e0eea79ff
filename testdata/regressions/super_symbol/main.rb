odd = Object.new
def odd.size = 7
p SuperSymbol::Sub.new.run(["a", odd, "bc", "def"])
