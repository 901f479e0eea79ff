# This stands in for floats.rb on a VM without Floats.

FLOATS = []
ARRAYS_WITH_FLOATS = []
RANGES_OF_FLOATS = []
