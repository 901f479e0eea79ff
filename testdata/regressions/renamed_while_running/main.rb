def late_eval(text) = text

100.times { RenamedWhileRunning.run(3) {} }
p(RenamedWhileRunning.run(3) do
  Object.__send__(:remove_method, :late_eval)
  RenamedWhileRunning.rename(:late_eval) or Object.define_method(:late_eval) { |text| text }
end)
