subject = OwnToProc.new
late = Class.new { def size = raise("no size") }.new
2.times do
  p subject.sizes(["ab", [1], { a: 1 }]), subject.negated([1, -2.5])
  begin
    subject.sizes(["ab", late, "c"])
  rescue RuntimeError => error
    p error.backtrace
  end
  p((subject.negated([1, nil]) rescue :failed))
end
class Symbol
  def to_proc = ->(_) { :replaced }
end
p subject.sizes(["ab"])
