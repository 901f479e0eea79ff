class ComingBackLog < Array
  def note(n) = (n == 13 ? raise("unlucky") : push(n))
end
log = ComingBackLog.new
p [1, 3, 9].map { |n| ComingBack.after_callees(log, n) }
begin
  ComingBack.after_callees(log, 13)
rescue => e
  p e.message, e.backtrace.first(3)
end
p ComingBack.after_break(log, [1, 2, 3]), ComingBack.holds_lambda(log, 1), ComingBack.holds_lambda(log, 3), log
p ComingBack.dig({ a: { b: 1 } }, %i[a b]), (ComingBack.dig(:+, [1, 2]) rescue $!.class)
p ComingBack.sum(1..4), (ComingBack.sum("a".."b") rescue $!.class), ComingBack.grid(2), [-2, 0, 2**60].map { |n| ComingBack.signs(n) }
