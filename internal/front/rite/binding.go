package rite

// The rules by which ENTER gives positional arguments to parameters. A strict callee is a method or a lambda.

// Least is the number of positional arguments that a strict callee needs.
func (p Params) Least() int { return p.Required + p.Post }

// Accepts reports whether a strict callee takes so many positional arguments.
func (p Params) Accepts(count int) bool {
	return count >= p.Least() && (p.Rest || count <= p.Positional())
}

// SpreadsArray reports whether a block takes the elements of an Array that is the first of count arguments.
func (p Params) SpreadsArray(count int) bool { return count == 1 && p.Positional() > 1 }

// Binding is a call's positional arguments, by the parameters that they go to.
// A list is short where a block got too few, and those that a block has no place for are dropped.
type Binding[T any] struct {
	Leading []T // for the required parameters, and then the optional ones
	Rest    []T
	Post    []T
}

// Bind divides positional arguments among the parameters. Required ones are served first, then those after the rest.
func Bind[T any](p Params, arguments []T) Binding[T] {
	take := func(count int) []T {
		count = min(max(count, 0), len(arguments))
		taken := arguments[:count:count]
		arguments = arguments[count:]
		return taken
	}
	var b Binding[T]
	spare := max(len(arguments)-p.Least(), 0)
	b.Leading = take(p.Required + min(spare, p.Optional))
	if p.Rest {
		b.Rest = take(spare - p.Optional)
	}
	b.Post = take(p.Post)
	return b
}
