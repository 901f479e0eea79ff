subject = RemovedUncalled.new
3.times { |n| p subject.spare_or(n, false) }
RemovedUncalled.remove_method :spare
p((subject.spare_or(1, true) rescue :removed))

class String; alias kept_bytesize bytesize; end
3.times { |n| p subject.size_or("abc", n, false) }
String.remove_method :bytesize
p((subject.size_or("abc", 1, true) rescue :removed))
class String; alias bytesize kept_bytesize; end
