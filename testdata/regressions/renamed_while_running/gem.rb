# `eval` gets another name while a method that will call it by that name is running.
module RenamedWhileRunning
  def self.rename(name)
    Kernel.__send__(:alias_method, name, :eval) if Object.new.respond_to?(:eval, true)
  end

  def self.run(n)
    doubled = n * 2
    list = [doubled]
    3.times { |i| doubled += i }
    yield
    late_eval("[doubled, list]")
  end
end
