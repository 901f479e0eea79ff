# A splat asks what is not an Array for its to_a.
module AskedSplats
  class Pair
    def initialize(answer) = @answer = answer

    def inspect = "pair"

    def to_a
      raise IndexError, "no answer" if @answer == :raise
      @answer
    end
  end

  def self.spread(answer, rounds)
    pair = Pair.new(answer)
    lists = []
    rounds.times do |i|
      first, second = *pair
      lists << [first, second] << [*pair] << [i, *pair, *nil, *(1..i)] << count(*pair, i)
    end
    lists
  end

  def self.count(*all) = all.size
end
