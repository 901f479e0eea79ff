# Some VMs refuse a protected method to every explicit receiver.
class ProtectedCall
  def peek = ProtectedCall.new.secret + 1

  protected

  def secret = 1
end
