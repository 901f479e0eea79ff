# With a script, `explain` reports on every gem that is compiled with it.
