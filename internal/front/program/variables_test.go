package program_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mrbaot/mrbaot/internal/driver/testvm"
)

const meters = `
class Meter
  attr_writer :label
  def initialize(scale = 1)
    @scale = scale
    @offset = 0 if scale > 1
    reset
    calibrate if scale > 2
  end
  def reset
    @total = 0
    return if @scale == 0
    @count = 0
  end
  def calibrate = @error = 0
  def add(n) = @last = n
end
class Gauge < Meter
  def initialize
    super(2)
    2.times { @needle = 0 }
  end
end
`

func TestVariables(t *testing.T) {
	testvm.Each(t, func(t *testing.T, tree testvm.Tree) {
		p, _ := tree.Load(t, meters)
		gauge := p.Class("Gauge")
		variables := gauge.Variables()
		if variables.Count != 8 {
			t.Errorf("a Gauge may have %d variables, want 8", variables.Count)
		}
		if diff := cmp.Diff([]string{"@scale", "@total"}, slices.Sorted(maps.Keys(variables.Initial))); diff != "" {
			t.Errorf("the variables of every new Gauge (-want +got):\n%s", diff)
		}
		for name, want := range map[string]bool{"initialize": true, "reset": true, "calibrate": true, "add": false} {
			if got := variables.Initialisers[gauge.Lookup(name).Body]; got != want {
				t.Errorf("%s is an initialiser: %v, want %v", name, got, want)
			}
		}
	})
}
