# Parses a small functional language with combinators, and compiles it to lambdas.
# Leans on closures: it does little but make them and call them.
module ParserKit
  class Error < StandardError; end

  Match = Struct.new(:value, :position)

  # Wraps a block that takes a text and a position, and returns a Match or nil.
  class Parser
    def initialize(&matcher)
      @matcher = matcher
    end

    def match(text, position)
      @matcher.call(text, position)
    end

    def parse(text)
      found = match(text, 0)
      raise Error, "cannot parse: #{text}" unless found && found.position == text.size
      found.value
    end

    def map(&transform)
      Parser.new do |text, position|
        found = match(text, position)
        found && Match.new(transform.call(found.value), found.position)
      end
    end

    def where(&test)
      Parser.new do |text, position|
        found = match(text, position)
        found if found && test.call(found.value)
      end
    end

    def followed_by(other, &combine)
      Parser.new do |text, position|
        first = match(text, position)
        second = first && other.match(text, first.position)
        second && Match.new(combine.call(first.value, second.value), second.position)
      end
    end

    def |(other)
      Parser.new { |text, position| match(text, position) || other.match(text, position) }
    end

    # Matches both, and keeps the value on the right.
    def >>(other)
      followed_by(other) { |_left, right| right }
    end

    # Matches both, and keeps the value on the left.
    def <<(other)
      followed_by(other) { |left, _right| left }
    end

    def many
      Parser.new do |text, position|
        values = []
        while (found = match(text, position))
          values << found.value
          position = found.position
        end
        Match.new(values, position)
      end
    end

    def at_least_once
      many.where { |values| !values.empty? }
    end

    def or_else(default)
      self | Parser.new { |_text, position| Match.new(default, position) }
    end

    def separated_by(separator)
      followed_by((separator >> self).many) { |first, rest| [first] + rest }.or_else([])
    end

    # Groups a run of operands from the left.
    def chained_by(operator, &build)
      link = operator.followed_by(self) { |sign, operand| [sign, operand] }
      followed_by(link.many) do |first, links|
        links.inject(first) { |left, (sign, right)| build.call(sign, left, right) }
      end
    end
  end

  module Combinators
    def character(&test)
      Parser.new do |text, position|
        char = text[position]
        Match.new(char, position + 1) if char && test.call(char)
      end
    end

    def one_of(chars)
      character { |char| chars.include?(char) }
    end

    def literal(expected)
      Parser.new do |text, position|
        Match.new(expected, position + expected.size) if text[position, expected.size] == expected
      end
    end

    def sequence(*parsers, &build)
      nothing = Parser.new { |_text, position| Match.new([], position) }
      all = parsers.inject(nothing) do |earlier, parser|
        earlier.followed_by(parser) { |values, value| values + [value] }
      end
      all.map { |values| build.call(*values) }
    end

    # Lets a rule refer to itself.
    def deferred(&rule)
      parser = nil
      Parser.new { |text, position| (parser ||= rule.call).match(text, position) }
    end
  end

  # Turns text into nested Arrays, each of which starts with its kind.
  class Grammar
    include Combinators

    KEYWORDS = %w[let in if then else fn].freeze
    PRECEDENCE = [%w[* / %], %w[+ -], %w[== < >], %w[&& ||]].freeze

    def initialize
      @spaces = one_of(" \n").many
      @word = token(one_of("abcdefghijklmnopqrstuvwxyz_").at_least_once.map(&:join))
      @expression = deferred { definition | conditional | function | operations }
      @program = @spaces >> @expression
    end

    def parse(text)
      @program.parse(text)
    end

    private

    def token(parser)
      parser << @spaces
    end

    def sign(text)
      token(literal(text))
    end

    def keyword(text)
      @word.where { |word| word == text }
    end

    def identifier
      @word.where { |word| !KEYWORDS.include?(word) }.map(&:to_sym)
    end

    def enclosed(open, parser, close)
      sign(open) >> parser << sign(close)
    end

    def list_of(parser)
      parser.separated_by(sign(","))
    end

    def number
      token(one_of("0123456789").at_least_once).map { |digits| [:number, digits.join.to_i] }
    end

    def atom
      variable = identifier.map { |name| [:variable, name] }
      list = enclosed("[", list_of(@expression), "]").map { |items| [:list, items] }
      number | variable | list | enclosed("(", @expression, ")")
    end

    def application
      atom.followed_by(enclosed("(", list_of(@expression), ")").many) do |callee, calls|
        calls.inject(callee) { |target, arguments| [:call, target, arguments] }
      end
    end

    def operations
      PRECEDENCE.inject(application) do |operand, signs|
        operator = signs.map { |text| sign(text) }.inject { |either, other| either | other }
        operand.chained_by(operator) { |text, left, right| [:operation, text, left, right] }
      end
    end

    def definition
      parts = [keyword("let") >> identifier, sign("=") >> @expression, keyword("in") >> @expression]
      sequence(*parts) { |name, value, body| [:let, name, value, body] }
    end

    def conditional
      parts = %w[if then else].map { |word| keyword(word) >> @expression }
      sequence(*parts) { |test, yes, no| [:if, test, yes, no] }
    end

    def function
      parameters = keyword("fn") >> enclosed("(", list_of(identifier), ")")
      sequence(parameters, @expression) { |names, body| [:function, names, body] }
    end
  end

  Frame = Struct.new(:slots, :parent)

  # The names that are visible while compiling. It mirrors the frames of a run.
  class Scope
    def initialize(names, parent = nil)
      @names = names
      @parent = parent
    end

    # Returns a lambda that fetches the variable from a frame.
    def reader(name)
      slot = @names.index(name)
      return ->(frame) { frame.slots[slot] } if slot
      raise Error, "unknown name: #{name}" unless @parent
      outer = @parent.reader(name)
      ->(frame) { outer.call(frame.parent) }
    end
  end

  # Turns a tree into a lambda that takes a frame.
  class Compiler
    OPERATORS = {
      "+" => ->(left, right) { left + right },
      "-" => ->(left, right) { left - right },
      "*" => ->(left, right) { left * right },
      "/" => ->(left, right) { left / right },
      "%" => ->(left, right) { left % right },
      "<" => ->(left, right) { left < right },
      ">" => ->(left, right) { left > right },
      "==" => ->(left, right) { left == right }
    }.freeze

    def initialize(scope)
      @scope = scope
    end

    def compile(tree)
      kind, *parts = tree
      case kind
      when :number then constant(*parts)
      when :variable then @scope.reader(*parts)
      when :list then list(*parts)
      when :operation then operation(*parts)
      when :if then conditional(*parts)
      when :let then definition(*parts)
      when :function then function(*parts)
      when :call then application(*parts)
      end
    end

    private

    def within(names)
      Compiler.new(Scope.new(names, @scope))
    end

    def constant(value)
      ->(_frame) { value }
    end

    def list(trees)
      items = trees.map { |tree| compile(tree) }
      ->(frame) { items.map { |item| item.call(frame) } }
    end

    def operation(sign, left_tree, right_tree)
      left = compile(left_tree)
      right = compile(right_tree)
      return ->(frame) { left.call(frame) && right.call(frame) } if sign == "&&"
      return ->(frame) { left.call(frame) || right.call(frame) } if sign == "||"
      operator = OPERATORS.fetch(sign)
      ->(frame) { operator.call(left.call(frame), right.call(frame)) }
    end

    def conditional(*trees)
      test, yes, no = trees.map { |tree| compile(tree) }
      ->(frame) { test.call(frame) ? yes.call(frame) : no.call(frame) }
    end

    # The value can see its own name, so a function can recurse.
    def definition(name, value_tree, body_tree)
      inner = within([name])
      value = inner.compile(value_tree)
      body = inner.compile(body_tree)
      lambda do |outer|
        frame = Frame.new([], outer)
        frame.slots << value.call(frame)
        body.call(frame)
      end
    end

    def function(names, body_tree)
      body = within(names).compile(body_tree)
      ->(frame) { ->(*arguments) { body.call(Frame.new(arguments, frame)) } }
    end

    def application(callee_tree, argument_trees)
      callee = compile(callee_tree)
      arguments = list(argument_trees)
      ->(frame) { callee.call(frame).call(*arguments.call(frame)) }
    end
  end

  class Language
    LIBRARY = {
      range: ->(low, high) { (low..high).to_a },
      size: ->(items) { items.size },
      map: ->(items, change) { items.map { |item| change.call(item) } },
      filter: ->(items, test) { items.select { |item| test.call(item) } },
      fold: ->(items, start, step) { items.inject(start) { |sum, item| step.call(sum, item) } },
      compose: ->(outer, inner) { ->(value) { outer.call(inner.call(value)) } }
    }.freeze

    def initialize
      @grammar = Grammar.new
      @compiler = Compiler.new(Scope.new([:input] + LIBRARY.keys))
    end

    # Returns a lambda that runs the program on a number, which it sees as `input`.
    def compile(source)
      code = @compiler.compile(@grammar.parse(source))
      ->(input) { code.call(Frame.new([input] + LIBRARY.values, nil)) }
    end
  end

  # Writes random formulas, to give the parser new text on every round.
  class Author
    def initialize(seed)
      @seed = seed
    end

    def formula(depth)
      return leaf if depth == 0
      part = -> { formula(depth - 1) }
      case roll(5)
      when 0 then "(#{part.call} + #{part.call})"
      when 1 then "(#{part.call} - #{part.call})"
      when 2 then "(#{part.call} * #{leaf} % 997)"
      when 3 then "(if #{leaf} < #{leaf} then #{part.call} else #{part.call})"
      else "(fn(input) #{part.call})(#{part.call} % 100)"
      end
    end

    private

    def leaf
      roll(2) == 0 ? "input" : roll(50).to_s
    end

    def roll(sides)
      @seed = (@seed * 1_741 + 9_973) % 524_269
      @seed % sides
    end
  end

  SAMPLES = {
    "interest" => "
      let grow = fn(rate) fn(sum) sum + sum * rate / 100 in
      let years = map([3, 5, 2, 4, 6, 1], grow) in
      fold(years, fn(sum) sum, compose)(1000 + input)",
    "digits" => "
      let digit_sum = fn(n) if n < 10 then n else n % 10 + digit_sum(n / 10) in
      size(filter(range(input, input + 20), fn(n) digit_sum(n * n) % 4 == 1))",
    "leap years" => "
      let divides = fn(d) fn(n) n % d == 0 in
      let leap = fn(y) divides(400)(y) || (divides(4)(y) && y % 100 > 0) in
      fold(filter(range(1880 + input, 1900 + input), leap), 0, fn(sum, y) sum + y)"
  }.freeze
end
