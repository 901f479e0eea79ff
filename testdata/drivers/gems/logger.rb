rounds = (ARGV[0] || 1).to_i
class Sink
  attr_reader :lines
  def initialize; @lines = 0; end
  def write(text); @lines += 1; text.size; end
  def close; end
end
sink = Sink.new
if rounds > 0
  log = Logger.new(sink, level: Logger::INFO, progname: "app")
  rounds.times do |i|
    log.debug("polling #{i}")
    log.debug { "state #{i}" }
    log.info("request #{i} served")
    log.warn { "slow request #{i}" } if i % 3 == 0
    log.error([i, :timeout]) if i % 7 == 0
  end
end
puts sink.lines
