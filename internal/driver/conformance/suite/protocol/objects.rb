# Objects, their variables, constants and super, while the GC runs.
class Objects
  STEP = 3
  @@made = 0

  attr_accessor :name
  attr_reader :size

  def initialize(size)
    @size = size
    @@made += 1
  end

  def grown = self.class.new(@size + STEP)
  def made = @@made
  def area(scale = 1) = size * scale

  def self.churn(count)
    kept = []
    count.times do |i|
      object = Larger.new(i).grown
      object.name = "number #{i}"
      kept << object if i % 500 == 0
    end
    kept.map { |object| [object.name, object.area(2)] }
  end

  class Larger < Objects
    STEP = 100

    def area(scale = 1) = super + super(STEP)
  end
end

# The script.
try { Objects.churn(3000) }
try { [Objects.new(1).grown.area, Objects::Larger.new(1).area, Objects.new(1).made] }
try { (Objects.new(1).freeze.__send__(:initialize, 2) rescue :frozen) }
