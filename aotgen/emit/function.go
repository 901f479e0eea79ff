package emit

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mrbaot/mrbaot/aotgen/ssa"
	"github.com/mrbaot/mrbaot/guards"
)

// function writes the C of one ssa.Func.
type function struct {
	*file
	f               *ssa.Func
	body            strings.Builder
	declared        []string // its C variables, which all stand at the top because of the gotos
	uses            map[*ssa.Value]int
	labelled        map[*ssa.Block]bool // something jumps to it
	exits           exits
	firstRecipe     int                 // the offset of the first that it adds
	firstSite       int                 // likewise
	firstSiteNumber string              // its C
	counter         string              // the C for the row of its method's statistics
	isRootedByJumps map[*ssa.Value]bool // a block's parameter that the block itself need not store
	line            ssa.Site            // of the last comment that named one
}

func (w *function) printf(format string, args ...any) {
	fmt.Fprintf(&w.body, "  "+format+"\n", args...)
}

func (out *file) function(f *ssa.Func) string {
	w := &function{file: out, f: f, uses: map[*ssa.Value]int{}, labelled: map[*ssa.Block]bool{}}
	w.firstRecipe = len(out.recipes.bytes)
	w.firstSite, w.firstSiteNumber = len(out.sites), out.number(len(out.sites))
	w.counter = out.number(out.counters.add(f.Method))
	w.exits.labels = map[*ssa.Exit]string{}
	w.isRootedByJumps = w.findRootedByJumps()
	f.Operands(func(v **ssa.Value) { w.uses[*v]++ })
	// Labels and declarations are known only when all the blocks have been written.
	var blocks []string
	for i, b := range f.Blocks {
		w.body.Reset()
		if i == 0 {
			w.rootParameters()
		}
		w.block(b, f.Blocks[(i+1)%len(f.Blocks)])
		blocks = append(blocks, w.body.String())
	}
	w.body.Reset()
	w.writeExits()

	var text strings.Builder
	fmt.Fprintf(&text, "%s\n%s\n{\n", comment(fmt.Sprintf("%s, %s:%d", f.Title(), f.Method.File, f.Method.Line)), w.signature())
	for _, d := range w.declared {
		fmt.Fprintf(&text, "  %s;\n", d)
	}
	fmt.Fprintf(&text, "  %s;\n", w.mentionParameters())
	for i, b := range f.Blocks {
		if w.labelled[b] {
			fmt.Fprintf(&text, "%s:\n", b)
		}
		text.WriteString(blocks[i])
	}
	return text.String() + w.body.String() + "}\n\n"
}

// site numbers a place where the code can exit, for statistics and for tests that force exits, and gives the C for that.
func (w *function) site(site ssa.Site) string {
	n := len(w.sites)
	w.sites = append(w.sites, site)
	if !w.isStable {
		return strconv.Itoa(n)
	}
	return w.firstSiteNumber + plus(n-w.firstSite)
}

// mentionParameters keeps the C compiler from warning about those that may be unused.
func (w *function) mentionParameters() string {
	mentions := []string{"(void)S", "(void)sp"}
	if w.f.IsStart {
		mentions = append(mentions, "(void)arguments")
	}
	for _, p := range append(slices.Clone(w.f.Params), w.f.Point) {
		if p != nil && w.uses[p] == 0 {
			mentions = append(mentions, "(void)"+w.variable(p))
		}
	}
	return strings.Join(mentions, ", ")
}

func (w *function) block(b, following *ssa.Block) {
	const leastCounted = 50 // statistics leave out the blocks that save less
	for _, p := range b.Params {
		w.defined(p, "")
	}
	if b.Saved >= leastCounted {
		w.printf("AOT_COUNT_SAVED(%s, %.0f);", w.counter, b.Saved)
	}
	for _, in := range b.Instrs {
		if in.Op != guards.Mark {
			w.noteLine(in.Site)
		}
		if in.Callee != nil {
			w.call(in)
		} else {
			w.release(in.Releases)
			w.operation(in, b)
		}
		for _, r := range in.Results {
			w.defined(r, initializer(in, r))
		}
	}
	w.end(&b.End, following)
}

// noteLine writes a comment where the Ruby line changes.
func (w *function) noteLine(site ssa.Site) {
	hasLine := site.Line > 0 && !w.f.IsStart
	isSame := site.Line == w.line.Line && site.File == w.line.File
	if hasLine && !isSame {
		w.line = site
		w.printf("%s", comment(fmt.Sprintf("%s:%d", site.File, site.Line)))
	}
}

// defined declares the variable of a value that has just been set, if it has one, and shows it to the GC.
func (w *function) defined(v *ssa.Value, initializer string) {
	if v.IsAlias || w.address(v) != "" {
		return
	}
	w.declared = append(w.declared, declaration(cType(v), w.variable(v))+initializer)
	if v.Root > 0 && !w.isRootedByJumps[v] {
		w.storeRoot(v)
	} else if w.uses[v] == 0 || v.Root > 0 { // an exit reads the root, not the variable
		w.printf("(void)%s;", w.variable(v))
	}
}

// initializer gives a result's first value, if it needs one: a reused String has not been made yet, and the C compiler
// cannot tell that a guard which passes has set its result.
func initializer(in *ssa.Instr, r *ssa.Value) string {
	if in.Op == guards.ReuseString {
		return " = NULL"
	}
	if in.Op != nil && in.Op.Code == "" {
		return " = " + nothing(r.Rep)
	}
	return ""
}

func (w *function) jump(to *ssa.Block) string {
	w.labelled[to] = true
	return fmt.Sprintf("goto %s;", to)
}

// end writes a terminator. It falls through where it goes on to the following block.
func (w *function) end(end *ssa.End, following *ssa.Block) {
	var otherwise *ssa.Block
	switch end.Kind {
	case ssa.Jump:
		otherwise = end.Edges[0]
		moves := make([]move, len(end.Args))
		for i, param := range otherwise.Params {
			moves[i] = move{to: w.place(param), rep: param.Storage(), from: end.Args[i]}
		}
		w.release(end.Releases)
		w.moveAll(moves)
		w.rootForJump(end)
	case ssa.Branch:
		otherwise = w.branch(end, following)
	case ssa.Switch:
		otherwise = end.Edges[len(end.Cases)]
		w.printf("switch (%s) {", w.name(end.Value))
		for i, n := range end.Cases {
			w.printf("case %s: %s", integer(n), w.jump(end.Edges[i]))
		}
		w.printf("}")
	case ssa.Return:
		w.returns(end)
	case ssa.Leave:
		why := strings.TrimSuffix(string(end.Site.Reason)+": "+end.Site.Detail, ": ")
		w.noteLine(end.Site)
		w.printf("AOT_COUNT_EXIT(%s);", w.site(end.Site))
		w.printf("%s", comment("exit ("+why+")"))
		w.printf("goto %s;", w.exitLabel(end.Exit))
	default:
		w.printf("__builtin_unreachable();")
	}
	switch otherwise {
	case nil:
	case following:
		w.printf(";") // a label needs a statement
	default:
		w.printf("%s", w.jump(otherwise))
	}
}

// branch writes the jump to one edge, and gives the other.
func (w *function) branch(end *ssa.End, following *ssa.Block) *ssa.Block {
	const rare = 0.1
	condition, chance := w.name(end.Value), end.Chance
	taken, otherwise := end.Edges[0], end.Edges[1]
	if taken == following {
		condition, chance = "!"+condition, 1-chance
		taken, otherwise = otherwise, taken
	}
	if chance < rare {
		condition = "AOT_RARE(" + condition + ")"
	}
	w.printf("if (%s) %s", condition, w.jump(taken))
	return otherwise
}
