p ResultCells.top(5, ["x", "y"])
