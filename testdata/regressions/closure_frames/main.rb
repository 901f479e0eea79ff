maker = ClosureFrames::Maker.new
try { maker.make(5).call }
try { maker.parse("2") }
try { maker.parse("none") }

source = Object.new
def source.to_s
  ClosureFrames::Part.define_method(:inspect) { "a part" }
  "source"
end
try { maker.build(source) }
