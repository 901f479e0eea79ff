module ManyArguments
  def self.all(*list) = list

  def self.sum(*list)
    i = sum = 0
    sum += list[(i += 1) - 1] while i < list.size
    sum
  end
end
