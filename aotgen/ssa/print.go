package ssa

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/mrbaot/mrbaot/guards"
)

func (v *Value) String() string {
	c := v.Const
	if c == nil && v.Name == "" {
		return fmt.Sprintf("v%d", v.ID)
	}
	if c == nil {
		return fmt.Sprintf("%s.v%d", v.Name, v.ID)
	}
	switch c.Kind {
	case Number:
		return fmt.Sprintf("%#v", c.Float())
	case Truth:
		return fmt.Sprint(c.Int != 0)
	case Nothing:
		return "nil"
	case Symbol, Place:
		return ":" + c.Text
	case Literal:
		return fmt.Sprintf("%q", c.Text)
	case Class:
		return c.Class.String()
	case Looked, DepIndex:
		return "&" + c.Dep.Name
	case BodyIndex:
		return "&block"
	case Counter:
		return c.Method.FullName()
	}
	if v.Rep == guards.Char {
		return fmt.Sprintf("?%#x", uint32(c.Int))
	}
	return fmt.Sprint(c.Int)
}

// String says the fact in words.
func (d *Dep) String() string {
	switch d.Kind {
	case HasConstant:
		return "the constant " + d.Name + " is as it was defined"
	case HasClassVariable:
		return fmt.Sprintf("only %s has %s", d.Owner, d.Name)
	case IsKindOf:
		return fmt.Sprintf("%s <= %s is %t", d.Receiver, d.Owner, d.Int != 0)
	case FindsIn:
		return fmt.Sprintf("%s finds %s in %s", d.Receiver, d.Name, d.Owner)
	case Allocates:
		return d.Receiver.String() + " allocates plain objects"
	case FindsBytecode:
		return fmt.Sprintf("%s#%s is the Ruby that was compiled", d.Receiver, d.Name)
	case FindsBuiltin, FindsProcCall, FindsStructNew:
		return fmt.Sprintf("%s#%s is the builtin", d.Receiver, d.Name)
	}
	return fmt.Sprintf("%s#%s is an attribute", d.Receiver, d.Name)
}

func list[T any](items []T, format func(T) string) string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = format(item)
	}
	return strings.Join(parts, ", ")
}

// typed prints a definition, with its word of the window if it has one.
func typed(v *Value) string {
	if v.IsShort {
		return fmt.Sprintf("%s:short", v)
	}
	if v.Root > 0 {
		return fmt.Sprintf("%s:%s#%d", v, v.Storage(), v.Root)
	}
	return fmt.Sprintf("%s:%s", v, v.Storage())
}

func (b *Block) String() string { return fmt.Sprintf("b%d", b.ID) }

func (o Operand) String() string {
	if o.Object == nil {
		return o.Value.String()
	}
	if o.Object.Kind == StringObject {
		return fmt.Sprintf("%q", o.Object.Text)
	}
	names := [...]string{"", "array", "hash", "range", "object", "closure", "to_proc", "char", "slice"}
	return fmt.Sprintf("%s(%s)", names[o.Object.Kind], list(o.Object.Parts, Operand.String))
}

func (e *Exit) String() string {
	if e == nil {
		return "none"
	}
	if len(e.Frames) == 0 {
		return "decline"
	}
	return list(e.Frames, Frame.String)
}

func (f Frame) String() string {
	return fmt.Sprintf("@%d[%s]", f.PC, list(f.Registers, func(r Register) string { return fmt.Sprintf("R%d=%s", r.Index, r.Operand) }))
}

func (in *Instr) String() string { return in.format((*Exit).String) }

func (in *Instr) format(exitText func(*Exit) string) string {
	var text strings.Builder
	if len(in.Results) > 0 {
		text.WriteString(list(in.Results, typed) + " = ")
	}
	if in.Callee != nil {
		text.WriteString("call " + in.Callee.Name)
	} else {
		text.WriteString(in.Op.Name)
	}
	if len(in.Args) > 0 {
		text.WriteString(" " + list(in.Args, (*Value).String))
	}
	if in.Exit != nil {
		fmt.Fprintf(&text, " else %s", exitText(in.Exit))
	}
	if in.Unwind != nil {
		fmt.Fprintf(&text, " unwind %s", exitText(in.Unwind))
	}
	return text.String()
}

func (e *End) String() string { return e.format((*Exit).String) }

func (e *End) format(exitText func(*Exit) string) string {
	args, edges := list(e.Args, (*Value).String), list(e.Edges, (*Block).String)
	switch e.Kind {
	case Jump:
		return fmt.Sprintf("jump %s(%s)", edges, args)
	case Branch:
		return fmt.Sprintf("branch %s, %s", e.Value, edges)
	case Switch:
		return fmt.Sprintf("switch %s %v, %s", e.Value, e.Cases, edges)
	case Return:
		return "return " + args
	case Leave:
		return fmt.Sprintf("exit %s %s", e.Site.Reason, exitText(e.Exit))
	}
	return "unreachable"
}

// Title names what the function was compiled from.
func (f *Func) Title() string {
	if f.Body != nil && f.Body != f.Method.Body {
		return "block in " + f.Method.FullName()
	}
	return f.Method.FullName()
}

// String prints the function, with no addresses, so the text is stable.
func (f *Func) String() string { return f.format((*Exit).String) }

func (f *Func) format(exitText func(*Exit) string) string {
	var text strings.Builder
	fmt.Fprintf(&text, "func %s(%s) (%s)\n", f.Name, list(f.Params, typed), list(f.Results, guards.Rep.String))
	for _, b := range f.Blocks {
		fmt.Fprintf(&text, "%s(%s):\n", b, list(b.Params, typed))
		for _, in := range b.Instrs {
			printReleases(&text, in.Releases)
			fmt.Fprintf(&text, "  %s ; line %d\n", in.format(exitText), in.Site.Line)
		}
		printReleases(&text, b.End.Releases)
		fmt.Fprintf(&text, "  %s\n", b.End.format(exitText))
	}
	return text.String()
}

func printReleases(text *strings.Builder, releases []Release) {
	if len(releases) > 0 {
		fmt.Fprintf(text, "  release %s\n", list(releases, Release.String))
	}
}

func (r Release) String() string {
	if r.OnlyIfLarge {
		return fmt.Sprintf("#%d if large", r.Word)
	}
	return fmt.Sprintf("#%d", r.Word)
}

// Identifier keeps the letters, digits and underscores of a Ruby name.
func Identifier(name string) string {
	return strings.Map(func(r rune) rune {
		isAlphanumeric := r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r))
		if isAlphanumeric || r == '_' {
			return r
		}
		return -1
	}, name)
}
