# A spreadsheet that parses formulas, simplifies them and recalculates on edits.
# Leans on many node classes that answer the same messages, and on one
# container class, List, that holds tokens, nodes, cells, numbers and strings.
module Spreadsheet
  class FormulaError < StandardError; end

  class List
    include Enumerable

    attr_reader :size

    def self.of(*items)
      items.each_with_object(new) { |item, list| list << item }
    end

    def initialize
      @slots = Array.new(4)
      @size = 0
    end

    def <<(item)
      @slots.concat(Array.new(@size)) if @size == @slots.size
      @slots[@size] = item
      @size += 1
      self
    end

    def [](index)
      index < @size ? @slots[index] : nil
    end

    def each
      index = 0
      while index < @size
        yield @slots[index]
        index += 1
      end
      self
    end

    def map
      mapped = List.new
      each { |item| mapped << yield(item) }
      mapped
    end

    def fold(result)
      each { |item| result = yield(result, item) }
      result
    end

    def remove(unwanted)
      index = @slots.index(unwanted)
      return unless index
      @size -= 1
      @slots[index] = @slots[@size]
      @slots[@size] = nil
    end

    def join(separator)
      @slots.first(@size).join(separator)
    end
  end

  class Node
    def children
      List.new
    end

    def constant?
      false
    end

    def simplify
      self
    end

    def each_value(sheet)
      yield evaluate(sheet)
    end

    def collect_inputs(sheet, cells)
      children.each { |child| child.collect_inputs(sheet, cells) }
    end
  end

  class Number < Node
    def initialize(value)
      @value = value
    end

    def constant?
      true
    end

    def evaluate(_sheet)
      @value
    end

    def to_s
      @value.to_s
    end
  end

  class Reference < Node
    attr_reader :column, :row

    def self.parse(name)
      new(name.getbyte(0) - "A".ord, name[1..-1].to_i - 1)
    end

    def initialize(column, row)
      @column = column
      @row = row
    end

    def evaluate(sheet)
      sheet.cell(column, row).value
    end

    def collect_inputs(sheet, cells)
      cells << sheet.cell(column, row)
    end

    def to_s
      "#{("A".ord + column).chr}#{row + 1}"
    end
  end

  class Area < Node
    def initialize(from, to)
      @from = from
      @to = to
    end

    def evaluate(_sheet)
      raise FormulaError, "#{self} is not a single value"
    end

    def each_value(sheet)
      each_cell(sheet) { |cell| yield cell.value }
    end

    def collect_inputs(sheet, cells)
      each_cell(sheet) { |cell| cells << cell }
    end

    def to_s
      "#{@from}:#{@to}"
    end

    private

    def each_cell(sheet)
      @from.row.upto(@to.row) do |row|
        @from.column.upto(@to.column) { |column| yield sheet.cell(column, row) }
      end
    end
  end

  class Operation < Node
    def initialize(left, right)
      @left = left
      @right = right
    end

    def children
      List.of(@left, @right)
    end

    def evaluate(sheet)
      apply(@left.evaluate(sheet), @right.evaluate(sheet))
    end

    def simplify
      left = @left.simplify
      right = @right.simplify
      simpler = self.class.new(left, right)
      left.constant? && right.constant? ? Number.new(simpler.evaluate(nil)) : simpler
    end

    def to_s
      "(#{@left}#{self.class::SIGN}#{@right})"
    end
  end

  class Addition < Operation
    SIGN = "+"

    def apply(left, right)
      left + right
    end
  end

  class Subtraction < Operation
    SIGN = "-"

    def apply(left, right)
      left - right
    end
  end

  class Multiplication < Operation
    SIGN = "*"

    def apply(left, right)
      left * right
    end
  end

  class Division < Operation
    SIGN = "/"

    def apply(left, right)
      raise FormulaError, "division by zero" if right == 0
      left / right
    end
  end

  class LessThan < Operation
    SIGN = "<"

    def apply(left, right)
      left < right ? 1 : 0
    end
  end

  class Function < Node
    attr_reader :children

    def initialize(arguments)
      @children = arguments
    end

    def simplify
      self.class.new(children.map(&:simplify))
    end

    def to_s
      "#{self.class::NAME}(#{children.map(&:to_s).join(",")})"
    end

    private

    def values(sheet)
      numbers = List.new
      children.each { |child| child.each_value(sheet) { |value| numbers << value } }
      numbers
    end
  end

  class Sum < Function
    NAME = "SUM"

    def evaluate(sheet)
      values(sheet).fold(0) { |total, value| total + value }
    end
  end

  class Average < Function
    NAME = "AVERAGE"

    def evaluate(sheet)
      numbers = values(sheet)
      numbers.fold(0) { |total, value| total + value } / numbers.size
    end
  end

  class Maximum < Function
    NAME = "MAX"

    def evaluate(sheet)
      numbers = values(sheet)
      numbers.fold(numbers[0]) { |best, value| value > best ? value : best }
    end
  end

  class Absolute < Function
    NAME = "ABS"

    def evaluate(sheet)
      children[0].evaluate(sheet).abs
    end
  end

  class Choice < Function
    NAME = "IF"

    def evaluate(sheet)
      branch = children[0].evaluate(sheet) == 0 ? 2 : 1
      children[branch].evaluate(sheet)
    end
  end

  Token = Struct.new(:kind, :text)

  class Parser
    LEVELS = [
      { "<" => LessThan },
      { "+" => Addition, "-" => Subtraction },
      { "*" => Multiplication, "/" => Division }
    ].freeze
    FUNCTIONS = [Sum, Average, Maximum, Absolute, Choice].map { |kind| [kind::NAME, kind] }.to_h

    def initialize(text)
      @tokens = scan(text)
      @position = 0
    end

    def parse
      formula = expression
      expect("")
      formula
    end

    private

    def scan(text)
      tokens = List.new
      text.each_char do |char|
        kind = kind_of_char(char)
        last = tokens[tokens.size - 1] if tokens.size > 0
        if last && kind != :sign && last.kind != :sign
          last.text += char
        else
          tokens << Token.new(kind, char)
        end
      end
      tokens << Token.new(:end, "")
    end

    def kind_of_char(char)
      return :number if char >= "0" && char <= "9"
      char >= "A" && char <= "Z" ? :name : :sign
    end

    def take
      @position += 1
      @tokens[@position - 1]
    end

    def accept(text)
      @tokens[@position].text == text && take
    end

    def expect(text)
      accept(text) || raise(FormulaError, "expected '#{text}'")
    end

    def expression(level = 0)
      return operand if level == LEVELS.size
      node = expression(level + 1)
      while (operation = LEVELS[level][@tokens[@position].text])
        take
        node = operation.new(node, expression(level + 1))
      end
      node
    end

    def operand
      return group if accept("(")
      token = take
      return Number.new(token.text.to_i) if token.kind == :number
      raise FormulaError, "unexpected '#{token.text}'" unless token.kind == :name
      return FUNCTIONS.fetch(token.text).new(arguments) if accept("(")
      reference = Reference.parse(token.text)
      accept(":") ? Area.new(reference, Reference.parse(take.text)) : reference
    end

    def group
      node = expression
      expect(")")
      node
    end

    def arguments
      nodes = List.of(expression)
      nodes << expression while accept(",")
      expect(")")
      nodes
    end
  end

  class Cell
    attr_reader :formula, :readers

    def initialize(sheet)
      @sheet = sheet
      @formula = Number.new(0)
      @inputs = List.new
      @readers = List.new
      @value = nil
    end

    def formula=(formula)
      @inputs.each { |input| input.readers.remove(self) }
      @formula = formula
      @inputs = List.new
      formula.collect_inputs(@sheet, @inputs)
      @inputs.each { |input| input.readers << self }
      invalidate
    end

    def value
      @value ||= @sheet.calculate(formula)
    end

    def invalidate
      return unless @value
      @value = nil
      readers.each(&:invalidate)
    end
  end

  class Sheet
    attr_reader :calculations

    def initialize(columns, rows)
      @columns = columns
      @cells = List.new
      @calculations = 0
      (columns * rows).times { @cells << Cell.new(self) }
    end

    def cell(column, row)
      @cells[row * @columns + column]
    end

    def [](name)
      Reference.parse(name).evaluate(self)
    end

    def []=(name, text)
      place = Reference.parse(name)
      cell(place.column, place.row).formula = Parser.new(text).parse.simplify
    end

    def calculate(formula)
      @calculations += 1
      formula.evaluate(self)
    end

    def listing
      @cells.map { |cell| cell.formula.to_s }.join(";")
    end

    def checksum
      @cells.fold(0) { |sum, cell| (sum * 31 + cell.value) & 0xffffff }
    end
  end

  # A sales ledger with a row for each week, and a clerk who corrects it.
  class Ledger
    WEEKS = 20

    attr_reader :sheet

    def initialize(seed)
      @seed = seed
      @sheet = Sheet.new(8, WEEKS)
      1.upto(WEEKS) { |week| fill_row(week) }
    end

    def correct_entry
      column = roll(2) == 0 ? "A" : "B"
      week = roll(WEEKS) + 1
      sheet["#{column}#{week}"] = (roll(90) + 5).to_s
    end

    private

    def roll(sides)
      @seed = (@seed * 1_237 + 4_099) % 262_139
      @seed % sides
    end

    def fill_row(week)
      earlier = [week - 3, 1].max
      sheet["A#{week}"] = (roll(90) + 5).to_s
      sheet["B#{week}"] = (roll(40) + 10).to_s
      sheet["C#{week}"] = "A#{week}*B#{week}"
      sheet["D#{week}"] = "IF(50<A#{week},C#{week}*(3+4)/100,0)"
      sheet["E#{week}"] = "C#{week}-D#{week}-12*25"
      sheet["F#{week}"] = "AVERAGE(E#{earlier}:E#{week})"
      sheet["G#{week}"] = "MAX(ABS(E#{week}-F#{week}),SUM(A#{earlier}:B#{week}))"
      sheet["H#{week}"] = week == 1 ? "E1" : "H#{week - 1}+E#{week}-G#{week}/10"
    end
  end
end
