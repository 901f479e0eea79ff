[Reshaping::Counter, Reshaping::Wide].each do |kind|
  p kind.new.run(6, -1, 2), kind.new.run(6, -1, -1)
  counter = kind.new
  begin
    counter.run(6, 3, 1)
  rescue FrozenError
    p [:frozen, counter.count, counter.total]
  end

  bare = kind.allocate
  bare.restart
  p bare.run(3, -1, 0)
  counter = kind.new
  counter.send(:remove_instance_variable, :@total)
  counter.restart
  p counter.run(3, -1, 1), counter.instance_variables.size
end
p Reshaping::Wide.new.sum, Reshaping.swap(Reshaping::Counter.allocate, Reshaping::Wide.new, 5)
