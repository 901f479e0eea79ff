module Late
  def self.rename = Kernel.alias_method(:late_eval, :eval)

  def self.run(n)
    doubled = n * 2
    list = [doubled]
    3.times { |i| doubled += i }
    yield
    late_eval("[doubled, list]")
  end
end
