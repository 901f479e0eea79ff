package conformance

import (
	"slices"

	"github.com/mrbaot/mrbaot/internal/front/rite"
)

// opcodeProbes covers the opcodes that can be left to the VM one at a time. The rest are part of the protocol.
func opcodeProbes() []*probe {
	return slices.Concat(loadProbes(), literalProbes(), variableProbes(), splatProbes(), operatorProbes(), equalityProbes(), indexProbes())
}

func opcode(when stage, op rite.Op, code string, operands ...pool) *probe {
	return &probe{subject: opcodes{op}, stage: when, code: code, operands: operands}
}

// redefining has the probe tried after its operator is replaced, too.
func (p *probe) redefining(operator string) *probe {
	p.operator = operator
	return p
}

func loadProbes() []*probe {
	all := []*probe{
		opcode(loadingValues, rite.LoadSym, ":a_symbol"),
		opcode(loadingValues, rite.JmpNot, "a && b", anything, trues),
		opcode(loadingValues, rite.JmpIf, "a || b", anything, trues),
		opcode(combining, rite.JmpNil, "a&.nil?", anything),
	}
	// VMs have an opcode for each of these sizes.
	for _, literal := range []string{"-1", "0", "1", "2", "3", "4", "5", "6", "7", "200", "-200", "30000", "-30000", "1000000", "-1000000"} {
		all = append(all, opcode(loadingValues, rite.LoadInt, literal))
	}
	return all
}

// wideLiteral is one that a compiler may write as a Bignum. A suite for a VM without those has no such literal,
// because the 32-bit mrbc of mruby 3.1 writes a file that cannot be read.
const wideLiteral = "0xffff_ffff"

func literalProbes() []*probe {
	return []*probe{
		opcode(makingValues, rite.LoadLiteral, "a ? 0.1 : 1.5e30", fewThings),
		opcode(makingValues, rite.LoadLiteral, "a ? "+wideLiteral+" : -0x4000_0000_0001", fewThings),
		opcode(makingValues, rite.String, `a ? "" : "a\0é, and long enough not to be embedded"`, fewThings),
		opcode(makingValues, rite.Array, "a ? [] : [a, b, a]", fewThings, anything),
		opcode(makingValues, rite.Array2, "list = [a, b]\n    list", fewThings, anything),
		opcode(makingValues, rite.Hash, "{ one: a, other: b }", fewThings, fewThings),
		opcode(makingValues, rite.Hash, "{ a => 1, b => 2 }", anything, anything),
		opcode(makingValues, rite.RangeInc, "a..b", comparableIntegers, fewIntegers),
		opcode(makingValues, rite.RangeExc, "a...b", comparableIntegers, fewIntegers),
		opcode(makingValues, rite.RangeInc, "a..b", fewTexts, fewTexts),
		opcode(makingValues, rite.RangeExc, "a...b", floats, floats),
		opcode(usingOperators, rite.StrCat, `"<#{a}#{b}>"`, texts, fewTexts),
		opcode(usingOperators, rite.StrCat, `"<#{a}>"`, integers).redefining("to_s"),
		opcode(usingOperators, rite.StrCat, `"<#{a}>"`, symbols).redefining("to_s"),
		opcode(usingOperators, rite.StrCat, `"<#{a}>"`, floats).redefining("to_s"),
		opcode(usingOperators, rite.StrCat, `"<#{a}>"`, anything),
		opcode(combining, rite.Intern, `:"#{a}"`, texts),
	}
}

func variableProbes() []*probe {
	return []*probe{
		opcode(usingOperators, rite.SetGV, "$kept = a", anything),
		opcode(usingOperators, rite.SetIV, "@kept = a", anything),
		opcode(combining, rite.GetGV, "$kept = a\n    [$kept, $never_set]", anything),
		opcode(combining, rite.GetIV, "@kept = a\n    [@kept, @never_set]", anything),
		opcode(makingValues, rite.GetConst, "PlainObject"),
		opcode(usingOperators, rite.GetMConst, "PlainObject::LIMIT"),
	}
}

func splatProbes() []*probe {
	return []*probe{
		opcode(usingOperators, rite.AryCat, "[1, *a]", arrays),
		opcode(combining, rite.AryCat, "[1, *a, *nil, *(1..2)]", plainObjects),
		{subject: opcodes{rite.ArySplat, rite.AryCat}, stage: combining, code: "[*a]", operands: []pool{plainObjects}},
		opcode(combining, rite.AryPush, "[*a, b, 2]", arrays, fewThings),
		{subject: opcodes{rite.ArySplat, rite.AryDup}, stage: usingOperators, code: "[*a]", operands: []pool{arrays}},
		opcode(usingOperators, rite.ARef, "x, y, z = a\n    [x, y, z]", arrays),
		opcode(usingOperators, rite.ARef, "x, y = a\n    [x, y]", anything),
		opcode(combining, rite.APost, "x, *y, z = a\n    [x, y, z]", arrays),
		opcode(usingOperators, rite.HashCat, "more = { other: b, one: b }\n    { one: a, **more }", fewThings, fewThings),
		opcode(combining, rite.HashAdd, "more = { other: b }\n    { **more, one: a }", fewThings, fewThings),
	}
}

func operatorProbes() (all []*probe) {
	operators := []struct {
		op       rite.Op
		name     string
		integers pool
	}{
		{rite.Add, "+", integers}, {rite.Sub, "-", integers}, {rite.Mul, "*", integers},
		{rite.Div, "/", pool{"DIVISIBLE_INTEGER", "Integer"}},
		{rite.Lt, "<", comparableIntegers}, {rite.Le, "<=", comparableIntegers},
		{rite.Gt, ">", comparableIntegers}, {rite.Ge, ">=", comparableIntegers}, {rite.Eq, "==", comparableIntegers},
	}
	for _, o := range operators {
		code := "a " + o.name + " b"
		all = append(all,
			opcode(usingOperators, o.op, code, o.integers, o.integers).redefining(o.name),
			opcode(usingOperators, o.op, code, floats, floats).redefining(o.name),
			opcode(usingOperators, o.op, code, o.integers, floats).redefining(o.name),
			opcode(usingOperators, o.op, code, floats, o.integers).redefining(o.name),
			opcode(usingOperators, o.op, code, ownObjects, ownObjects),
		)
	}
	withConstant := func(candidates opcodes, operator, code string) {
		for _, operand := range []pool{integers, floats} {
			all = append(all, &probe{subject: candidates, stage: usingOperators, code: code, operands: []pool{operand}, operator: operator})
		}
	}
	withConstant(opcodes{rite.AddI}, "+", "[a + 1, a + 2, a + 7, a + 100]")
	withConstant(opcodes{rite.SubI}, "-", "[a - 1, a - 2, a - 7, a - 100]")
	withConstant(opcodes{rite.AddILV}, "+", "a += 1\n    a += 100\n    nil\n    a")
	withConstant(opcodes{rite.SubILV}, "-", "a -= 1\n    a -= 100\n    nil\n    a")
	return append(all,
		opcode(usingOperators, rite.Add, "a + b", texts, texts).redefining("+"),
		opcode(usingOperators, rite.Add, "a + b", ownStrings, fewTexts),
	)
}

func equalityProbes() []*probe {
	return []*probe{
		opcode(usingOperators, rite.Eq, "a == b", symbols, symbols).redefining("=="),
		opcode(usingOperators, rite.Eq, "a == b", texts, texts).redefining("=="),
		opcode(usingOperators, rite.Eq, "a == b", nils, anything).redefining("=="),
		opcode(usingOperators, rite.Eq, "a == b", trues, anything).redefining("=="),
		opcode(usingOperators, rite.Eq, "a == b", plainObjects, plainObjects).redefining("=="),
		opcode(usingOperators, rite.Eq, "a == b", anything, anything).redefining("=="),
		opcode(usingOperators, rite.Eq, "a == b", anything, floats),
		opcode(usingOperators, rite.Eq, "a == b", comparableIntegers, anything),
		opcode(usingOperators, rite.Eq, "a == a", anything).redefining("=="),
		opcode(usingOperators, rite.Eq, "a == a", floats).redefining("=="),
		opcode(usingOperators, rite.Eq, "a == a", ownObjects),
	}
}

func indexProbes() (all []*probe) {
	for _, c := range []struct{ receiver, key pool }{{arrays, integers}, {hashes, anything}, {texts, integers}} {
		all = append(all,
			opcode(usingOperators, rite.GetIdx, "a[b]", c.receiver, c.key).redefining("[]"),
			opcode(usingOperators, rite.GetIdx0, "a[0]", c.receiver).redefining("[]"),
		)
	}
	for _, receiver := range []pool{ownArrays, ownHashes, ownStrings, ownObjects} {
		all = append(all,
			opcode(usingOperators, rite.GetIdx, "a[b]", receiver, fewIntegers),
			opcode(usingOperators, rite.GetIdx0, "a[0]", receiver),
			opcode(usingOperators, rite.SetIdx, "a[b] = c", receiver, fewIntegers, fewTexts),
		)
	}
	return append(all,
		opcode(usingOperators, rite.GetIdx, "a[b]", arrays, ranges),
		opcode(usingOperators, rite.GetIdx, "a[b]", texts, ranges).redefining("[]"),
		opcode(usingOperators, rite.GetIdx, "a[b]", texts, fewTexts).redefining("[]"),
		opcode(usingOperators, rite.SetIdx, "a[b] = c", arrays, smallIntegers, fewThings).redefining("[]="),
		opcode(usingOperators, rite.SetIdx, "a[b] = c", hashes, anything, fewThings).redefining("[]="),
		opcode(usingOperators, rite.SetIdx, "a[b] = c", texts, fewIntegers, fewTexts).redefining("[]="),
	)
}
