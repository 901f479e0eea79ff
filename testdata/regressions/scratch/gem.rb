class Scratch
  #: (Integer, Hash[String, Integer]) -> Integer
  def sizes(n, table)
    sum = 0
    n.times do |i|
      sum += "k#{i}:#{sum}".size
      sum += table["k#{i * 123_456}-#{i * 123_456}-#{i * 123_456}-#{i}"] || 0
    end
    sum
  end
end
