class Worker
  attr_writer :done

  def spin
    sum = 0
    sum = (sum + 1) & 0xffff until @done
    :stopped
  end

  def dive(n) = @done || n == 0 ? 0 : dive(n - 1) + dive(n - 1)

  def each_square(n)
    sum = 0
    n.times { |i| sum += yield(i * i) }
    sum
  end
end
