class SentEval
  def self.ask(name, code)
    secret = 42
    i = 0
    i += 1 while i < 1000
    send(name, code)
  end
end
