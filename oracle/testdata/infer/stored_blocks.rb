# A block that is stored and called later.
class Machine
  def initialize
    scale = 1.5
    on_tick do |count, name| #=> count: Integer; name: String
      count * scale #=> scale: Float
    end
    @handlers = Hash.new { |hash, event| hash[event] = [] }
    @table = { double: lambda { |n| n * 2 } } #=> n: Integer
  end

  def on_tick(&block)
    @handler = block
  end

  def on(event, &block)
    @handlers[event] << block
  end

  def emit(event, *arguments)
    @handlers[event].each { |handler| handler.call(*arguments) }
  end

  def run
    @handler.call(1, "a") #=> call: Float
    on(:read) { |text| text } #=> text: String
    emit(:read, "line")
    @table[:double].call(4) #=> call: Integer
  end

  define_method(:peek) do
    @table #=> @table: Hash
  end
end

# Other code gives `new` its block.
class Mapping
  def initialize(&function) = @function = function
  def at(x) = @function[x] #=> @function: Proc?
end
