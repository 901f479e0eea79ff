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
)

// Explanation is what a Reason means and what an author can do about it.
type Explanation struct {
	Reason  Reason
	Meaning string
	Help    string
}

// Explanations lists every Reason.
var Explanations = []Explanation{
	{Waits, "The method reaches a call that sleeps or yields to the scheduler.", "Move the hot loop into a method that does not wait."},
	{Unprofitable, "Entering and leaving native code would cost more than it saves.", "Give the receivers of its calls classes, so that the calls can be inlined. A thin wrapper loses nothing as bytecode."},
	{Excluded, "aot_exclude names the method.", "Remove it from aot_exclude."},
	{Variant, "The bytecode variant compiles nothing.", "Use the aot variant."},
	{Replaced, "A later definition replaces this one.", "Remove this one, unless loading the gem or an alias needs it."},
	{TooLarge, "The method is past the compiler's limits.", "Split the method."},
	{Unsettled, "The compiler kept finding new types in the method, and gave up.", "Give the variable on the line that the detail names one type, or split the method."},
	{UnknownVM, "The VM failed the conformance run, or the method has an opcode that mrbaot does not know.", "See the detail; mruby 3.1 to 4.0 and PicoRuby 4 pass."},
	{OverBudget, "The flash budget went to methods that gain more per byte.", "Raise flash_budget, or exclude native methods that matter less."},
	{WrongType, "A value was not of the expected class.", "Correct or widen the signature. `mrbaot types --observe` finds those that a run contradicts."},
	{Overflow, "An Integer result did not fit, or a divisor was 0 or -1.", "Mask the value sooner, so that it needs no Bignum."},
	{OutOfDomain, "An argument was outside what the fast path handles: an index out of range, a frozen receiver, a default proc.", "If it is taken often, test for that case in Ruby first. Key a Hash by Integers, Symbols or Strings."},
	{Raises, "The code raises an exception, which the VM does.", "Keep exceptions off hot paths."},
	{CallsVM, "The callee is unknown, written in C, or stays bytecode, so the VM makes the call.", "Give the receiver a class, or move the call out of the loop."},
	{Closure, "A block is stored or passed to code that is not inlined, so the VM makes a real closure.", "Make the closure outside the loop."},
	{Instruction, "The instruction has no native form, so the VM runs it.", "Move the construct that the detail names out of the loop."},
	{Depth, "Native recursion used up its share of the C stack or of the VM's frames.", "Turn deep recursion into a loop."},
	{Preempted, "The scheduler asked for a task switch.", ""},
	{Callee, "A native callee left for the VM, so its callers do too.", "See the callee's exits."},
	{Returns, "A method that came back from the VM lets the VM close its blocks.", ""},
}
