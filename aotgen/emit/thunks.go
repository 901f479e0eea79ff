package emit

// A thunk is a C function that holds one operation. There are two reasons for one:
//
//   - A protected operation may run out of memory under a rescue or ensure clause. mrbaot_try needs a function to call.
//   - Compact code outlines most operations, because the call is shorter than the operation.
//
// A thunk is named after a digest of its text, so equal ones are written once, and the linker can share them between gems.

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/aotgen/report"
	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// inputs collects what a thunk needs from its caller.
type inputs struct {
	prefix       string   // by which the thunk reaches them
	declarations []string // in the thunk
	values       []string // in the caller
}

// forward is a forwarder that makes the code one more input.
func (in *inputs) forward(cType, code string) string {
	name := fmt.Sprintf("a%d", len(in.values))
	in.declarations = append(in.declarations, declaration(cType, name))
	in.values = append(in.values, code)
	return in.prefix + name
}

// thunk adds a function whose text has @ for its name, and gives that name.
func (out *file) thunk(purpose, text string) string {
	digest := sha256.Sum256([]byte(text))
	name := fmt.Sprintf("aot_%s_%x", strings.Trim(ssa.Identifier(purpose), "_"), digest[:6])
	out.part.thunks.add(strings.ReplaceAll(text, "@", name))
	return name
}

const protectedThunk = `struct @_inputs { %s; };
static mrb_value
@(mrb_state *mrb, void *data)
{
  struct @_inputs *in = (struct @_inputs *)data;
  aot_state *S = in->S;
  (void)mrb, (void)S;
  %s
  return mrb_nil_value();
}

`

// protected runs an operation under mrbaot_try, and exits if that has run out of memory.
func (w *function) protected(in *ssa.Instr, place string) {
	needs := inputs{prefix: "in->"}
	args := w.operands(in.Args, needs.forward)
	members := append([]string{"aot_state *S"}, needs.declarations...)
	result := ""
	if place != "" {
		members = append(members, declaration(in.Result().Storage().CType(), "result"))
		result = "in->result"
	}
	name := w.thunk(in.Op.Name, fmt.Sprintf(protectedThunk, strings.Join(members, "; "), w.statement(in, args, result)))

	w.printf("{\n    struct %s_inputs in;\n    in.S = S;", name)
	for i, value := range needs.values {
		w.printf("  in.a%d = %s;", i, value)
	}
	site := in.Site
	site.Reason, site.Detail = report.Raises, "out of memory"
	w.body.WriteString("  ")
	w.guard(fmt.Sprintf("!mrbaot_try(S, %s, &in)", name), in.Exit, site)
	if place != "" {
		w.printf("  %s = in.result;", place)
	}
	w.printf("}")
}

// longerThanTheyCost lists the cheap operations whose code is still longer than a call.
var longerThanTheyCost = []*guards.Op{guards.Lap, guards.Identical, guards.IntMul, guards.NilIfUnset, guards.NilSlotIfUnset}

// isOutlined reports whether compact code calls a thunk for the operation.
func (w *function) isOutlined(in *ssa.Instr, b *ssa.Block) bool {
	const costliestInline, costliestHot = 4, 10
	op := in.Op
	// The guard may write such a result before it fails, and in place that is a word which the exit may still need.
	guardSetsBoxedResult := op.Code == "" && op.Result == guards.Boxed
	// A text may point into a local buffer, and a reused String is read from the result's own place.
	needsOwnVariables := op.Result == guards.Text || op == guards.ReuseString
	isCheapAndHot := b.IsHot && op.Cost <= costliestHot && !w.IsLean
	switch {
	case !w.isCompact():
		return false
	case guardSetsBoxedResult:
		return true
	case in.Protected, needsOwnVariables, isCheapAndHot:
		return false
	case op == guards.IsKind:
		return !isShortTest(types.Kind(in.Args[1].Const.Int))
	}
	return op.Cost > costliestInline || op.Has(guards.Allocates|guards.Writes) || slices.Contains(longerThanTheyCost, op)
}

// isShortTest reports whether a value's tag alone says if it is of these kinds.
func isShortTest(kinds types.Kind) bool {
	isOneImmediate := kinds.Single() && kinds.Within(types.Nil|types.Bool|types.Symbol)
	return isOneImmediate || kinds == types.Integer || kinds == types.Falsy
}

// outlined calls a thunk for an operation. A result that has an address is stored there, and any other is returned.
// The thunk says that its guard has failed by returning 1 or, if it returns the result, by NULL or by setting S->exiting.
func (w *function) outlined(in *ssa.Instr) {
	var needs inputs
	args := w.operands(in.Args, needs.forward)
	result := in.Result()
	isReturned := result != nil && w.address(result) == ""
	isGuarded := in.Op.Unless != ""

	returnType, onFailure, onSuccess := "void", "", ""
	switch {
	case isReturned && isNeverNull(result):
		returnType, onFailure, onSuccess = cType(result), "return NULL;", "return r;"
	case isReturned:
		returnType, onFailure, onSuccess = cType(result), "{ S->exiting = 1; return 0; }", "return r;"
	case isGuarded:
		returnType, onFailure, onSuccess = "int", "return 1;", "return 0;"
	}

	var lines []string
	local := ""
	if result != nil {
		local = "r"
		lines = append(lines, declaration(result.Storage().CType(), local)+initializer(in, result)+";")
	}
	if isGuarded {
		lines = append(lines, "if (AOT_RARE("+w.expand(in, in.Op.Unless, args, local)+")) "+onFailure)
	}
	if in.Op.Code != "" {
		lines = append(lines, w.statement(in, args, local))
	}
	if result != nil && !isReturned {
		lines = append(lines, "*"+needs.forward(guards.Slot.CType(), w.address(result))+" = r;")
	}
	body := strings.TrimSpace(strings.Join(append(lines, onSuccess), "\n  "))
	if w.needsState(in) {
		needs.declarations = slices.Insert(needs.declarations, 0, "aot_state *S")
		needs.values = slices.Insert(needs.values, 0, "S")
	}
	linkage := "AOT_THUNK"
	if in.Op == guards.NilSlotIfUnset { // the C compiler takes an address to be shorter than it is
		linkage = "AOT_LONG AOT_THUNK"
	}
	name := w.thunk(in.Op.Name, fmt.Sprintf("%s %s\n@(%s)\n{\n  %s\n}\n\n", linkage, returnType, strings.Join(needs.declarations, ", "), body))

	call := name + "(" + strings.Join(needs.values, ", ") + ")"
	if isReturned {
		call = w.variable(result) + " = " + call
	}
	switch {
	case !isGuarded:
		w.printf("%s;", call)
	case isReturned && isNeverNull(result):
		w.guard("!("+call+")", in.Exit, in.Site)
	case isReturned:
		w.guard("("+call+", S->exiting)", in.Exit, in.Site)
	default:
		w.guard(call, in.Exit, in.Site)
	}
}

// isNeverNull reports whether a value is a pointer to something that exists.
func isNeverNull(v *ssa.Value) bool {
	return v.Storage() == guards.Slot || v.Storage() == guards.Object
}

// needsState reports whether an operation's thunk must be passed S.
func (w *function) needsState(in *ssa.Instr) bool {
	result := in.Result()
	failsThroughState := in.Op.Unless != "" && result != nil && w.address(result) == "" && !isNeverNull(result)
	return failsThroughState || w.usesState(in)
}

// usesState reports whether an operation, or an operand that is spelled out inside it, names S.
func (w *function) usesState(in *ssa.Instr) bool {
	return in.Op.Has(guards.UsesState) || slices.ContainsFunc(in.Args, func(v *ssa.Value) bool {
		switch {
		case w.address(v) != "":
			return false
		case v.Const != nil:
			return v.Const.Kind == ssa.Class && v.Rep == guards.Boxed
		default:
			return v.IsAlias && w.usesState(v.Def)
		}
	})
}
