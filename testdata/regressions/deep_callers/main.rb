traces = []
DeepCallers.left(17, 0, traces)
p traces
traces.size.times do |failing|
  $failing = failing
  DeepCallers.left(17, 0, [])
rescue NameError => error
  puts error.backtrace.map { |line| line.split("/").last }.join(" ")
end
