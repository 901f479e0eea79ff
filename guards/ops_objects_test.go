package guards

import "testing"

func TestExpectedLayoutFollowsTheVMsShapes(t *testing.T) {
	for _, c := range []struct {
		hasLargeShapes  bool
		variables, want int
	}{
		{false, 16, InShape},
		{false, 17, InTable},
		{true, 17, InShape},
		{true, 128, InShape},
		{true, 129, InTable},
	} {
		if got := (Layout{HasLargeShapes: c.hasLargeShapes}).ExpectedLayout(c.variables); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}
