# Simulates a workshop in which orders pass through machines that wear out.
# Leans on blocks that are stored and called later, and on methods of a base
# class that run on instances of several subclasses.
module JobShop
  class Dice
    def initialize(seed)
      @state = seed % 65_521 + 1
    end

    def roll(sides)
      @state = @state * 16_001 % 65_537
      @state % sides
    end

    def between(low, high)
      low + roll(high - low + 1)
    end

    def chance?(percent)
      roll(100) < percent
    end

    def pick(choices)
      choices[roll(choices.size)]
    end
  end

  class Event
    attr_reader :time, :serial

    def initialize(time, serial, action)
      @time = time
      @serial = serial
      @action = action
    end

    def before?(other)
      time == other.time ? serial < other.serial : time < other.time
    end

    def fire
      @action.call
    end
  end

  # A binary heap of events, the earliest on top.
  class Agenda
    def initialize
      @events = []
    end

    def empty?
      @events.empty?
    end

    def add(event)
      slot = @events.size
      while slot > 0
        parent = (slot - 1) / 2
        break unless event.before?(@events[parent])
        @events[slot] = @events[parent]
        slot = parent
      end
      @events[slot] = event
    end

    def take
      earliest = @events.first
      last = @events.pop
      sink(last) unless empty?
      earliest
    end

    private

    def sink(event)
      slot = 0
      while (child = earlier_child(slot)) && @events[child].before?(event)
        @events[slot] = @events[child]
        slot = child
      end
      @events[slot] = event
    end

    def earlier_child(slot)
      left = slot * 2 + 1
      right = left + 1
      return nil if left >= @events.size
      right < @events.size && @events[right].before?(@events[left]) ? right : left
    end
  end

  class Clock
    attr_reader :now, :scheduled

    def initialize
      @now = 0
      @scheduled = 0
      @agenda = Agenda.new
    end

    def after(delay, &action)
      @scheduled += 1
      @agenda.add(Event.new(@now + delay, @scheduled, action))
    end

    # Calls the block at intervals for as long as it answers true.
    def every(interval, &action)
      after(interval) { every(interval, &action) if action.call }
    end

    def run
      until @agenda.empty?
        event = @agenda.take
        @now = event.time
        event.fire
      end
    end
  end

  # Anything in the shop that others can listen to.
  class Actor
    attr_reader :name

    def initialize(name, clock)
      @name = name
      @clock = clock
      @listeners = {}
    end

    def on(topic, &listener)
      (@listeners[topic] ||= []) << listener
    end

    def announce(topic, subject)
      listeners = @listeners[topic]
      listeners.each { |listener| listener.call(subject) } if listeners
    end
  end

  class Order < Actor
    attr_reader :pieces, :material, :due
    attr_accessor :flaws

    def initialize(name, clock, pieces, material, route)
      super(name, clock)
      @pieces = pieces
      @material = material
      @route = route.dup
      @placed = clock.now
      @due = @placed + route.size * 45
      @flaws = 0
    end

    def next_step
      @route.shift
    end

    def rework
      @flaws = 0
      @route.unshift(:lathe, :inspection)
    end

    def age
      @clock.now - @placed
    end

    def late?
      @clock.now > due
    end
  end

  # Workers who are lent out, first come, first served.
  class Crew < Actor
    def initialize(name, clock, size)
      super(name, clock)
      @idle = size
      @requests = []
    end

    def work_for(duration, &done)
      @requests << lambda do
        @clock.after(duration) do
          @idle += 1
          announce(:worked, duration)
          done.call
          dispatch
        end
      end
      dispatch
    end

    private

    def dispatch
      return if @idle == 0 || @requests.empty?
      @idle -= 1
      @requests.shift.call
    end
  end

  Ticket = Struct.new(:order, :callback)

  class Station < Actor
    attr_reader :busy_time

    def initialize(name, clock, dice, mechanics)
      super(name, clock)
      @dice = dice
      @mechanics = mechanics
      @waiting = []
      @busy = false
      @busy_time = 0
      @wear = 0
    end

    def backlog
      @waiting.size + (@busy ? 1 : 0)
    end

    def submit(order, &callback)
      @waiting << Ticket.new(order, callback)
      start unless @busy
    end

    private

    def start
      @busy = !@waiting.empty?
      return unless @busy
      ticket = choose_ticket
      duration = setup_time(ticket.order) + work_time(ticket.order)
      @clock.after(duration) { finish(ticket, duration) }
    end

    def finish(ticket, duration)
      @busy_time += duration
      @wear += duration
      treat(ticket.order)
      announce(:finished, ticket.order)
      ticket.callback.call
      @wear > endurance ? break_down : start
    end

    def break_down
      announce(:broken, self)
      @mechanics.work_for(@dice.between(10, 40)) do
        @wear = 0
        start
      end
    end

    def choose_ticket
      @waiting.shift
    end

    def setup_time(_order)
      1
    end

    def endurance
      400
    end

    def treat(order)
      order.flaws += 1 if @dice.chance?(@wear * 10 / endurance)
    end
  end

  class Saw < Station
    private

    def work_time(order)
      order.material == :steel ? order.pieces * 2 : order.pieces
    end

    def endurance
      250
    end
  end

  class Lathe < Station
    private

    def choose_ticket
      urgent = @waiting.min_by { |ticket| ticket.order.due }
      @waiting.delete_at(@waiting.index { |ticket| ticket.equal?(urgent) })
    end

    def work_time(order)
      order.pieces * 3 + @dice.roll(5)
    end
  end

  # Changing the die is slow, so a press prefers the material it last worked.
  class Press < Station
    private

    def choose_ticket
      match = @waiting.index { |ticket| ticket.order.material == @die }
      match ? @waiting.delete_at(match) : super
    end

    def setup_time(order)
      order.material == @die ? super : 12
    end

    def work_time(order)
      4 + order.pieces
    end

    def treat(order)
      @die = order.material
      super
    end
  end

  class Oven < Station
    BAKING_TIMES = { steel: 24, brass: 15, aluminium: 9 }.freeze

    private

    def work_time(order)
      BAKING_TIMES[order.material]
    end

    def endurance
      900
    end
  end

  class Inspection < Station
    private

    def work_time(order)
      2 + order.pieces / 2 + order.flaws * 3
    end

    def treat(order)
      return if order.flaws == 0
      announce(:rejected, order)
      order.rework
    end
  end

  class Shop
    MATERIALS = [:steel, :brass, :aluminium].freeze
    ROUTES = [
      [:saw, :lathe, :inspection],
      [:saw, :press, :oven, :inspection],
      [:press, :lathe, :oven, :inspection],
      [:saw, :lathe, :press, :lathe, :inspection]
    ].freeze

    def initialize(seed)
      @dice = Dice.new(seed)
      @clock = Clock.new
      @totals = Hash.new(0)
      @mechanics = Crew.new("mechanics", @clock, 1)
      @mechanics.on(:worked) { |duration| @totals[:repair_time] += duration }
      @departments = {
        saw: install(Saw, 1),
        lathe: install(Lathe, 2),
        press: install(Press, 2),
        oven: install(Oven, 1),
        inspection: install(Inspection, 1)
      }
    end

    # Works off so many orders, and returns the totals.
    def run(orders)
      @clock.every(14) do
        place_order
        @totals[:placed] < orders
      end
      @clock.every(60) do
        @totals[:backlog] += total(&:backlog)
        @totals[:shipped] < orders
      end
      @clock.run
      @totals.merge(events: @clock.scheduled, busy_time: total(&:busy_time))
    end

    private

    def total(&measure)
      @departments.values.flatten.map(&measure).inject(:+)
    end

    def install(kind, count)
      (1..count).map do |number|
        station = kind.new("#{kind} #{number}", @clock, @dice, @mechanics)
        station.on(:finished) { |order| @totals[:pieces] += order.pieces }
        station.on(:broken) { @totals[:breakdowns] += 1 }
        station.on(:rejected) { @totals[:rejected] += 1 }
        station
      end
    end

    def place_order
      number = @totals[:placed] += 1
      pieces = @dice.between(1, 9)
      order = Order.new("order #{number}", @clock, pieces, @dice.pick(MATERIALS), @dice.pick(ROUTES))
      order.on(:shipped) { @totals[:shipped] += 1 }
      order.on(:shipped) { @totals[:lead_time] += order.age }
      order.on(:shipped) { @totals[:late] += 1 if order.late? }
      advance(order)
    end

    def advance(order)
      step = order.next_step
      return order.announce(:shipped, order) unless step
      station = @departments[step].min_by(&:backlog)
      station.submit(order) do
        @clock.after(@dice.between(1, 4)) { advance(order) }
      end
    end
  end
end
