# mruby 3.1's compiler declares one register too few for `def object.name`, and a hook must leave that one alone.
module UndeclaredRegister
  class Box
  end

  def self.define(rounds)
    sum = 0
    rounds.times { |i| sum += i }
    yield -> do
      def Box.made = :made
      nil
    end
    sum
  end

  def self.redefine
    def Box.made = :again
    nil
  end
end
