# A method that has been checked, but never called, is not in the VM's cache when it is removed.
class RemovedUncalled
  def spare = :spare
  def spare_or(n, wants_spare) = wants_spare ? spare : n + 1

  #: (String, Integer, bool) -> Integer
  def size_or(text, n, wants_size) = wants_size ? text.bytesize : n + 1
end
