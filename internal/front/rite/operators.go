package rite

// operators holds the method that each opcode sends when its fast path does not apply.
var operators = map[Op]string{
	Add: "+", AddI: "+", AddILV: "+",
	Sub: "-", SubI: "-", SubILV: "-",
	Mul: "*", Div: "/",
	Eq: "==", Lt: "<", Le: "<=", Gt: ">", Ge: ">=",
	GetIdx: "[]", GetIdx0: "[]", SetIdx: "[]=",
}

// Operator names the method that the opcode stands for. It is empty for an opcode that is no operator.
func (op Op) Operator() string { return operators[op] }

// IsSend reports whether the opcode always looks a method up.
func (op Op) IsSend() bool {
	return op == Send || op == SendB || op == SSend || op == SSendB || op == Super
}

// Immediate gives the Integer that an operator's opcode has in place of a second register.
func (in *Insn) Immediate() (int64, bool) {
	switch in.Op {
	case AddI, SubI:
		return int64(in.B), true
	case AddILV, SubILV:
		return int64(in.C), true
	case GetIdx0:
		return 0, true
	}
	return 0, false
}
