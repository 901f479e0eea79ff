puts Counter.squares(1000), Counter.vowels("compiled ahead of time"), Counter.collatz(27)
