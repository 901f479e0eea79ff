# What the cases' scripts share.
module Trial
  # Prints what the block gives or raises. With arguments, a script only runs the trials whose labels have them all.
  def self.show(label)
    return unless ARGV.all? { |word| label.include?(word) }
    GC.start if $mrbaot_board # earlier trials' fibers would fill its heap with their stacks
    begin
      puts "#{label}: #{yield.inspect}"
    rescue SystemStackError, NoMemoryError => error
      puts "#{label}: #{error.class}" # the VM has one of each, whose backtrace may be an old one
    rescue Exception => error
      puts "#{label}: #{describe(error)}"
    end
  end

  def self.describe(error) = "#{error.class} (#{error.message}) at #{error.backtrace.inspect}"

  def self.fibers? = Object.const_defined?(:Fiber)

  # Calls a method from bytecode, from C and, where the VM has them, in a fiber or a task. The block gives the arguments.
  def self.each_way(label, receiver, name)
    show("#{label}, from bytecode") { receiver.__send__(name, *yield) }
    show("#{label}, from C") { Awkward.from_c(receiver, name, *yield) }
    show("#{label}, in a fiber") { to_its_end(Fiber.new { receiver.__send__(name, *yield) }) } if fibers?
    return unless Object.const_defined?(:Task)
    task = Task.new { Trial.show("#{label}, in a task") { receiver.__send__(name, *yield) } }
    task.join
    task.close if task.respond_to?(:close)
  end

  # A device that resumes a new fiber. mruby 3.1 ends the program after a method that calls mrb_fiber_resume itself.
  def self.resuming(&block)
    fiber = Fiber.new(&block)
    return Awkward::Resumes.new(fiber) unless MRUBY_VERSION.start_with?("3.1.")
    fiber.singleton_class.alias_method(:call, :resume)
    Awkward::Sends.new(fiber)
  end

  def self.to_its_end(fiber)
    values = []
    values << fiber.resume(values.size) while fiber.alive?
    values
  end
end
