// Package ssatest reads small SSA functions for tests, in the form that ssa.Func prints.
//
// Values are named v1, v2 and so on, and blocks b0, b1. A constant is an Integer, true, false, nil, a Symbol or a quoted word,
// and takes the representation that its place wants. An exit is `decline`, or one frame such as @0[R1=v1].
package ssatest

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
)

// ops lists the operations that tests may name.
var ops = []*guards.Op{
	guards.Require, guards.Not, guards.Lap, guards.BoxInt, guards.UnboxInt,
	guards.IntAdd, guards.IntSub, guards.IntMul, guards.IntDiv, guards.IntAnd, guards.IntEq, guards.IntLt,
	guards.NewEmpty, guards.ArraySize, guards.ArrayAt, guards.ArrayPush,
	guards.NewString, guards.NewChar, guards.AppendInt, guards.TextOfString, guards.TextEq, guards.CharCmp,
	guards.FindIvar, guards.Load, guards.Store, guards.StoreOrAdd, guards.RequireUnfrozen, guards.Freeze,
}

var (
	headerLine = regexp.MustCompile(`^func (\w+)\((.*)\) \((.*)\)$`)
	blockLine  = regexp.MustCompile(`^b(\d+)\((.*)\):$`)
	instrLine  = regexp.MustCompile(`^(?:(.*) = )?(call \w+|\w+) ?(.*?) ?(?:else (\S+))? ?(?:unwind (\S+))?$`)
	jumpLine   = regexp.MustCompile(`^jump b(\d+)\((.*)\)$`)
	frameText  = regexp.MustCompile(`^@(\d+)\[(.*)\]$`)
)

// Parse reads functions, each after those that it calls. It does not verify them.
func Parse(t testing.TB, text string) (functions []*ssa.Func) {
	t.Helper()
	for _, rest := range strings.Split("\n"+text, "\nfunc ")[1:] {
		p := &parser{t: t, f: &ssa.Func{}, earlier: functions}
		p.function(strings.Split(strings.TrimSpace("func "+rest), "\n"))
		functions = append(functions, p.f)
	}
	return functions
}

type parser struct {
	t       testing.TB
	f       *ssa.Func
	earlier []*ssa.Func
	values  []*ssa.Value // by ID, less one
	line    string
}

func (p *parser) match(pattern *regexp.Regexp, text string) []string {
	groups := pattern.FindStringSubmatch(text)
	if groups == nil {
		p.t.Fatalf("cannot read %q in %q", text, p.line)
	}
	return groups[1:]
}

func (p *parser) number(text string) int {
	n, err := strconv.Atoi(text)
	if err != nil {
		p.t.Fatalf("%q in %q is no number", text, p.line)
	}
	return n
}

func items(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' })
}

func (p *parser) function(lines []string) {
	header := p.match(headerLine, lines[0])
	p.f.Name, p.f.Params = header[0], p.definitions(header[1])
	for _, name := range items(header[2]) {
		p.f.Results = append(p.f.Results, p.rep(name))
	}
	// A jump needs the parameters of a block that comes later.
	for _, line := range lines[1:] {
		if groups := blockLine.FindStringSubmatch(line); groups != nil {
			p.block(groups[1]).Params = p.definitions(groups[2])
		}
	}
	var b *ssa.Block
	for _, p.line = range lines[1:] {
		if groups := blockLine.FindStringSubmatch(p.line); groups != nil {
			b = p.block(groups[1])
		} else if code := strings.TrimSpace(p.line); !p.end(&b.End, code) {
			b.Instrs = append(b.Instrs, p.instr(code))
		}
	}
}

func (p *parser) block(id string) *ssa.Block {
	n := p.number(strings.TrimPrefix(id, "b"))
	for len(p.f.Blocks) <= n {
		p.f.NewBlock()
	}
	return p.f.Blocks[n]
}

func (p *parser) rep(name string) guards.Rep {
	for rep := guards.None; rep <= guards.Token; rep++ {
		if rep.String() == name {
			return rep
		}
	}
	p.t.Fatalf("%q in %q is no representation", name, p.line)
	return guards.None
}

// definitions reads a list such as "v1:int, v2:boxed". A ! after one says that it is reassigned.
func (p *parser) definitions(list string) (values []*ssa.Value) {
	for _, item := range items(list) {
		item, isReassigned := strings.CutSuffix(item, "!")
		name, rep, _ := strings.Cut(item, ":")
		v, like := p.value(name, guards.None), ssa.Unnumbered(p.rep(rep))
		v.Rep, v.IsObject, v.IsReassigned = like.Rep, like.IsObject, isReassigned
		values = append(values, v)
	}
	return values
}

func (p *parser) value(text string, rep guards.Rep) *ssa.Value {
	switch {
	case text == "nil":
		return ssa.Nil(rep)
	case text == "true", text == "false":
		return ssa.Bool(guards.Bool, text == "true")
	case text[0] == '"':
		return ssa.Constant(guards.Text, ssa.Const{Kind: ssa.Literal, Text: strings.Trim(text, `"`)})
	case text[0] == ':':
		return ssa.Constant(rep, ssa.Const{Kind: ssa.Symbol, Text: text[1:]})
	case text[0] != 'v':
		return ssa.Int(rep, int64(p.number(text)))
	}
	id := p.number(text[1:])
	for len(p.values) < id {
		p.values = append(p.values, p.f.NewValue(guards.None))
	}
	return p.values[id-1]
}

func (p *parser) arguments(list string, reps []guards.Rep) (values []*ssa.Value) {
	for i, item := range items(list) {
		rep := guards.Int
		if i < len(reps) {
			rep = reps[i]
		}
		values = append(values, p.value(item, rep))
	}
	return values
}

func repsOf(values []*ssa.Value) (reps []guards.Rep) {
	for _, v := range values {
		reps = append(reps, v.Rep)
	}
	return reps
}

func (p *parser) instr(code string) *ssa.Instr {
	parts := p.match(instrLine, code)
	in := &ssa.Instr{Results: p.definitions(parts[0]), Exit: p.exit(parts[3]), Unwind: p.exit(parts[4])}
	for _, result := range in.Results {
		result.Def = in
	}
	if name, isCall := strings.CutPrefix(parts[1], "call "); isCall {
		in.Callee = find(p, append(slices.Clip(p.earlier), p.f), name, func(f *ssa.Func) string { return f.Name })
		in.Args = p.arguments(parts[2], repsOf(in.Callee.Params))
	} else {
		in.Op = find(p, ops, parts[1], func(op *guards.Op) string { return op.Name })
		in.Args = p.arguments(parts[2], in.Op.Args)
		in.MayGiveBignum = true
	}
	return in
}

func find[T any](p *parser, all []T, name string, nameOf func(T) string) T {
	i := slices.IndexFunc(all, func(one T) bool { return nameOf(one) == name })
	if i < 0 {
		p.t.Fatalf("%q in %q is unknown", name, p.line)
	}
	return all[i]
}

func (p *parser) exit(text string) *ssa.Exit {
	switch text {
	case "":
		return nil
	case "decline":
		return &ssa.Exit{}
	}
	parts := p.match(frameText, text)
	frame := ssa.Frame{PC: p.number(parts[0])}
	for _, item := range items(parts[1]) {
		register, value, _ := strings.Cut(item, "=")
		operand := ssa.Operand{Value: p.value(value, guards.Int)}
		frame.Registers = append(frame.Registers, ssa.Register{Index: p.number(register[1:]), Operand: operand})
	}
	return &ssa.Exit{Frames: []ssa.Frame{frame}}
}

// end reads a terminator, and reports whether the code was one.
func (p *parser) end(end *ssa.End, code string) bool {
	switch word, rest, _ := strings.Cut(code, " "); word {
	case "jump":
		parts := p.match(jumpLine, code)
		target := p.block(parts[0])
		*end = ssa.End{Kind: ssa.Jump, Edges: []*ssa.Block{target}, Args: p.arguments(parts[1], repsOf(target.Params))}
	case "branch":
		*end = ssa.End{Kind: ssa.Branch, Value: p.value(items(rest)[0], guards.Bool), Chance: 0.5}
		for _, name := range items(rest)[1:] {
			end.Edges = append(end.Edges, p.block(name))
		}
	case "return":
		*end = ssa.End{Kind: ssa.Return, Args: p.arguments(rest, p.f.Results)}
	case "exit":
		*end = ssa.End{Kind: ssa.Leave, Exit: p.exit(rest)}
	default:
		return false
	}
	return true
}

// Print gives the functions without their line numbers, which Parse does not set.
func Print(functions []*ssa.Func) string {
	var text strings.Builder
	for _, f := range functions {
		fmt.Fprint(&text, strings.ReplaceAll(f.String(), " ; line 0", ""))
	}
	return text.String()
}
