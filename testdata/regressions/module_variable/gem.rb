module ModuleVariable
  @@count = 1

  def twice
    total = 0
    2.times { total += @@count }
    total
  end

  def bump
    2.times { @@count += 1 }
  end
end
