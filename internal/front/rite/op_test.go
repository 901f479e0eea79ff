package rite

import "testing"

// An opcode that is added to only some of the tables would otherwise pass for one that touches nothing.
func TestEveryOpcodeHasANameAndAnAccess(t *testing.T) {
	body := &Irep{NRegs: 99, NLocals: 1, Insns: []Insn{{Op: Nop}}}
	ofUnknown := body.Access(&Insn{Op: Unknown})
	for op := Unknown + 1; op <= Stop; op++ {
		if op.String() == "" {
			t.Errorf("opNames lacks the opcode after %v", op-1)
		}
		if body.Access(&Insn{Op: op}) == ofUnknown {
			t.Errorf("Access has no case for %v", op)
		}
	}
}
