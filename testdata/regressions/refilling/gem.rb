# Each method keeps the current character in a variable, and lets it be seen in another way.
class Refilling
  attr_reader :char, :kept

  def initialize(text)
    @text = text
    @at = -1
    @char = nil
    @kept = []
  end

  def advance
    @at += 1
    @char = @text[@at]
    nil
  end

  def count(wanted)
    found = 0
    advance
    while @char
      found += 1 if @char == wanted
      advance
    end
    found
  end

  def keep_vowels
    advance
    while @char
      @kept << @char if @char == "a" || @char == "e"
      advance
    end
    @kept
  end

  def doubles
    found = 0
    advance
    while @char
      before = @char
      advance
      found += 1 if before == @char
    end
    found
  end

  def by_reader(other)
    advance
    while @char
      @kept << other.char if @at % 3 == 1
      advance
    end
    @kept
  end

  def by_copies
    advance
    while @char
      @kept << dup if @at % 4 == 2
      advance
    end
    @kept.map(&:char)
  end

  def by_block
    advance
    while @char
      yield self if @at % 3 == 2
      advance
    end
  end

  def changing
    advance
    while @char
      @char << "!" if @at == 2
      @char.freeze if @at == 4
      @char = @text if @at == 6
      @kept << @char.size << @char.frozen?
      advance
    end
    [@kept, @text]
  end

  def until_frozen(at)
    loop do
      advance
      freeze if @at == at
    end
  rescue FrozenError
    @char
  end
end
