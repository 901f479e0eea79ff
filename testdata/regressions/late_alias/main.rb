class LateAlias::Middle; alias after next_of; end
class LateAlias::Base; alias title name; end
p((LateAlias::Middle.new.method(:after).call(1) rescue $!))
p LateAlias::Base.new.method(:title).call

class LateAliasSub < LateAlias::Base
  STEP = 10
  alias total sum
end
p LateAliasSub.new.total
