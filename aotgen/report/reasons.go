package report

// Reason is the stable id of why a method stays bytecode, or why native code leaves for the VM.
type Reason string

// Why a method stays bytecode.
const (
	Waits        Reason = "waits"
	Unprofitable Reason = "unprofitable"
	Excluded     Reason = "excluded"
	Variant      Reason = "variant"
	Replaced     Reason = "replaced"
	TooLarge     Reason = "too_large"
	Unsettled    Reason = "unsettled"
	UnknownVM    Reason = "unknown_vm"
	OverBudget   Reason = "over_budget"
	NoEntry      Reason = "no_entry"
)

// Why native code leaves for the VM.
const (
	WrongType   Reason = "type"
	Overflow    Reason = "overflow"
	OutOfDomain Reason = "domain"
	Raises      Reason = "raise"
	CallsVM     Reason = "call"
	Closure     Reason = "closure"
	Instruction Reason = "instruction"
	Depth       Reason = "depth"
	Preempted   Reason = "preempted"
	Callee      Reason = "callee"
	Returns     Reason = "return"
	FirstUse    Reason = "first_use"
)

// Explanation is what a Reason means and what an author can do about it.
type Explanation struct {
	Reason  Reason
	Meaning string
	Help    string // empty unless a test of the explain package follows it
}

// Explanations lists every Reason.
var Explanations = []Explanation{
	{
		Waits, "The method reaches a call that sleeps or yields to the scheduler. Its blocks, and the stretches between its waits, are native where that pays.",
		"Move work that is still bytecode into a method that does not wait.",
	},
	{
		Unprofitable, "Entering and leaving native code would cost more than it saves. A thin wrapper loses nothing as bytecode.",
		"If the method has a loop, move what needs the VM out of the method.",
	},
	{Excluded, "aot_exclude names the method.", "Remove it from aot_exclude, or from --exclude."},
	{Variant, "The bytecode variant compiles nothing.", "Use the aot variant."},
	{Replaced, "A later definition replaces this one.", "Remove this one, unless loading the gem or an alias needs it."},
	{TooLarge, "The method is past the compiler's limits.", "Split the method, or give it at most 13 positional parameters."},
	{Unsettled, "The compiler kept finding new types in the method, and gave up.", ""},
	{UnknownVM, "The VM failed the conformance run, or the method has an opcode that mrbaot does not know.", ""},
	{OverBudget, "The flash budget went to methods that gain more per byte.", "Raise flash_budget, or exclude native methods that matter less."},
	{NoEntry, "The code is compact, and bytecode calls the method seldom or never. Native callers still run it natively.", ""},

	{
		WrongType, "A value was not of the expected class.",
		"Declare every class that the value can have, in RBS or a `#:` comment. `mrbaot types --observe --rbs` prints those of a run.",
	},
	{Overflow, "An Integer result did not fit, or a divisor was 0 or -1.", "Mask the value after each step, so that it fits an Integer."},
	{
		OutOfDomain, "An argument was outside what the fast path handles: an index out of range, a frozen receiver, a default proc.",
		"Handle those values in Ruby, before the call.",
	},
	{Raises, "The code raises an exception, which the VM does.", "Return a value, such as nil, where the case is common."},
	{
		CallsVM, "The callee has no native code here, or is C that looks at its caller, so the VM makes the call.",
		"If the result is the same each time, make the call once, outside the loop.",
	},
	{Closure, "A block is used in a way that only the VM's own closure allows.", ""},
	{Instruction, "The instruction has no native form, so the VM runs it.", "Move the construct that the detail names out of the loop."},
	{Depth, "Native recursion used up its share of the C stack or of the VM's frames.", "Turn deep recursion into a loop."},
	{Preempted, "The scheduler asked for a task switch.", ""},
	{Callee, "A callee left for the VM, raised or switched tasks, so its native callers leave too.", ""},
	{Returns, "A method that came back from the VM lets the VM close its blocks.", ""},
	{FirstUse, "The code is compact, and lets the VM work out a class's memoised variable, which should happen once.", ""},
}
