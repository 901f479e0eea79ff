# Which allocation fails differs between variants, so this prints only the outcomes that occur.
class Sink
  def call(_a, _b, _c) = nil
end
$sink = Sink.new
starved = Starved.new
%i[leave to_s grow tabulate].each do |name|
  outcomes = Array.new(40) do |passing|
    list = []
    text = "".dup
    "x" * (70_000 + 10 * passing + (name == :leave ? 0 : 5)) # the VM tries again what native code could not
    outcome = begin
      case name
      when :leave then starved.leave($sink)
      when :grow then starved.grow(list, text)
      when :tabulate then starved.tabulate($sink)
      else "#{starved}"
      end
    rescue NoMemoryError
      :outside
    end
    "x" * 88_880
    outcome.to_s
  end
  p [name, outcomes.uniq.sort, starved.depth]
end
