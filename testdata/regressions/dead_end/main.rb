p DeadEnd.total(0), DeadEnd.total(300)
