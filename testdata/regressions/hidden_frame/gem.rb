# Hash#delete clears the name of the frame that it runs in, which is the native method's.
class HiddenFrame
  def run(hash, divisor)
    hash.delete(:a)
    1 / divisor + (divisor == 1 ? raise("named") : 0)
  end
end
