class AliasedTargets
  def plain(n) = n + 1
  def named(_n) = [__method__, [1].map { __method__ }]
  def failing(n) = n > 35 ? raise(ArgumentError, "at #{n}") : n
  def huge(n) = n * 0x1000_0000_0000_0000
  def keeping(n) = -> { n += 1 }
  def replaced(n) = n * 2
  alias by_plain plain
  alias by_named named
  alias by_failing failing
  alias by_huge huge
  alias by_keeping keeping
  alias_method :earlier, :replaced
  def replaced(n) = earlier(n) + 1

  def privately(n) = n - 1
  def guarded(n) = n - 2
  private :privately
  protected :guarded

  def by_name(name, n) = __send__(name, n)
  def openly(name, n) = respond_to?(:public_send) ? public_send(name, n) : n
  def openly_guarded(n) = respond_to?(:public_send) ? public_send(:guarded, n) : n
end

class AliasedBelow < AliasedTargets
  def plain(n) = super + 100
  def huge(_n) = :overridden
  alias by_super plain
end
