p ShortIntegers.words("\xff" * 8)
