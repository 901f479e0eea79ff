package ssa_test

import (
	"strings"
	"testing"

	"github.com/mrbaot/mrbaot/aotgen/ssa/ssatest"
)

func TestVerify(t *testing.T) {
	const header = "func callee(v1:int) (int)\nb0():\n  return v1\nfunc f(v1:int, v2:bool, v3:boxed) (int)\nb0():\n"
	for _, test := range []struct{ name, body, fault string }{
		{"sound", "v4:int = int_add v1, 1 else @0[R1=v3]; branch v2, b1, b2; b1():; jump b3(v4); b2():; jump b3(0); b3(v5:int):; return v5", ""},
		{"use before definition", "v4:bool = int_lt v5, 1; v5:int = unbox_int v3; return v1", "v5 is not defined here"},
		{"definition on one path", "branch v2, b1, b2; b1():; v4:int = unbox_int v3; jump b2(); b2():; return v4", "v4 is not defined here"},
		{"exit names its own result", "v4:int = int_add v1, 1 else @0[R1=v4]; return v4", "v4 is not defined here"},
		{"two definitions", "v4:int = unbox_int v3; v4:int = unbox_int v3; return v4", "v4 is defined twice"},
		{"guard without exit", "v4:int = int_add v1, 1; return v4", "it can fail and has no exit"},
		{"leave without exit", "exit", "it has no exit"},
		{"boxed operand", "v4:bool = int_lt v3, 1; return v1", "arguments are [boxed int], not [int int]"},
		{"missing operand", "v4:bool = int_lt v1; return v1", "arguments are [int], not [int int]"},
		{"call's argument", "v4:int = call callee v3; return v4", "arguments are [boxed], not [int]"},
		{"call's result", "v4:bool = call callee v1; return v1", "results are [bool], not [int]"},
		{"returned value", "return v3", "results are [boxed], not [int]"},
		{"jump's argument", "jump b1(v3); b1(v4:int):; return v4", "arguments are [boxed], not [int]"},
		{"condition", "branch v1, b1, b1; b1():; return v1", "its condition is not a bool"},
		{"edges", "branch v2, b1; b1():; return v1", "it has the wrong number of edges"},
		{"branch with arguments", "branch v2, b1, b1; b1(v4:int):; return v1", "its target has parameters"},
	} {
		t.Run(test.name, func(t *testing.T) {
			err := ssatest.Parse(t, header+strings.ReplaceAll(test.body, "; ", "\n"))[1].Verify()
			switch {
			case test.fault == "" && err != nil:
				t.Error(err)
			case test.fault != "" && (err == nil || !strings.Contains(err.Error(), test.fault)):
				t.Errorf("got %v, want the fault %q", err, test.fault)
			}
		})
	}
}
