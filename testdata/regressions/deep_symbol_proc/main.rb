odd = Class.new { def +(_) = :odd }.new
[1, 2, odd, 3].each do |bottom|
  p DeepSymbolProc.heights([DeepSymbolProc.new(bottom), DeepSymbolProc.new(4)])
rescue SystemStackError
  p :too_deep
end
