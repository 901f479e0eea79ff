package passes

import (
	"testing"

	"github.com/mrbaot/mrbaot/aotgen/ssa/ssatest"
)

// A loop whose parameter, v3, gets v2 from outside and v4 from its back edge.
const loopWithParameter = `
func f(v1:bool) (boxed)
b0():
  v2:boxed = new_empty_array
  jump b1(v2)
b1(v3:boxed):
  lap else decline
  v4:boxed = new_empty_array
  branch v1, b2, b3
b2():
  jump b1(v4)
b3():
  return v4`

func TestBackEdgeIsCoalescedFirst(t *testing.T) {
	f := ssatest.Parse(t, loopWithParameter)[0]
	outside, parameter, backEdge := f.Blocks[0].End.Args[0], f.Blocks[1].Params[0], f.Blocks[2].End.Args[0]
	values := valueSet{outside: true, parameter: true, backEdge: true}
	clashes := neighbours{}
	clashes.join(outside, backEdge)

	colour(values, clashes, copiesAmong(f, values))
	if parameter.Root != backEdge.Root || outside.Root == backEdge.Root {
		t.Errorf("the parameter has word %d, the back edge's argument %d, and the other %d", parameter.Root, backEdge.Root, outside.Root)
	}
}
