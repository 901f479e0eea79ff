package conformance

import (
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/guards"
)

// methods gives a probe for each of the names, which takes the place of NAME in the code.
func methods(class, names, code string, operands ...pool) (all []*probe) {
	for _, name := range strings.Fields(names) {
		all = append(all, &probe{
			subject:  coreMethod{class: class, name: name},
			stage:    callingMethods,
			code:     strings.ReplaceAll(code, "NAME", name),
			operands: operands,
		})
	}
	return all
}

// classMethods is methods for those of the class itself.
func classMethods(class, names, code string, operands ...pool) []*probe {
	all := methods(class, names, code, operands...)
	for _, p := range all {
		p.subject = coreMethod{class: class, name: p.subject.(coreMethod).name, onClass: true}
	}
	return all
}

// at moves probes to another stage.
func at(when stage, groups ...[]*probe) []*probe {
	all := slices.Concat(groups...)
	for _, p := range all {
		p.stage = when
	}
	return all
}

// intrinsicProbes covers the core methods that the lifter serves itself. A test holds it to intrinsics.Names.
func intrinsicProbes() []*probe {
	return slices.Concat(objectProbes(), numberProbes(), stringProbes(), collectionProbes(), keyProbes(), heirProbes(), formatProbes())
}

func objectProbes() []*probe {
	return slices.Concat(
		at(makingValues, methods("Object", "__send__ send", "a.NAME(:hidden)", ownObjects)),
		methods("Object", "public_send", "a.NAME(:[], 1)", ownObjects),
		methods("Object", "public_send", "a.NAME(:hidden)", ownObjects),
		methods("Object", "nil? ! class", "a.NAME", anything),
		methods("NilClass", "nil? to_i", "a.NAME", nils),
		methods("Object", "itself", "a.NAME", plainObjects),
		methods("Object", "is_a? kind_of? instance_of?", "[a.NAME(Integer), a.NAME(String), a.NAME(Array), a.NAME(PlainObject)]", anything),
		methods("Object", "is_a? kind_of?", "[a.NAME(Comparable), a.NAME(Numeric), a.NAME(Object)]", anything),
		methods("Object", "equal?", "a.NAME(b)", anything, anything),
		methods("Object", "==", "a.__send__(:==, b)", plainObjects, anything),
		methods("Object", "freeze frozen?", "a.NAME", plainObjects),
		methods("Object", "freeze frozen?", "a.NAME", arrays),
		methods("Object", "respond_to?", "[a.NAME(:size), a.NAME(:hidden), a.NAME(:none)]", anything),
		methods("Object", "respond_to?", "[a.NAME(:hidden), a.NAME(:+)]", ownObjects),
		methods("Object", "block_given? __method__", "NAME"),
		methods("Object", "lambda", "NAME { |x| return x }.call(a)", fewThings),
		classMethods("PlainObject", "===", "[Integer === a, Array === a, Comparable === a, PlainObject === a]", anything),
		classMethods("PlainObject", "allocate", "PlainObject.NAME"),
		at(combining,
			methods("Object", "initialize", "PlainObject.new"),
			methods("Object", "===", "a === b", comparableIntegers, anything),
			methods("Object", "===", "a === b", floats, floats),
			methods("Object", "===", "a === b", comparableIntegers, floats),
			methods("Object", "===", "a === a", anything),
			methods("Object", "===", "a === b", ownObjects, ownObjects),
			methods("Object", "===", "a === b", texts, anything),
			methods("Object", "===", "a === b", symbols, anything),
			[]*probe{{subject: namedRule{guards.StructMembers, "Struct"}, code: "pair = Pair.new(a)\n    pair.right = b\n    [pair.left, pair.right]", operands: []pool{anything, fewThings}}},
			methods("Struct", "initialize", "pair = Pair.new(a, b)\n    [pair.left, pair.right]", anything, fewThings),
		),
	)
}

func numberProbes() []*probe {
	return slices.Concat(
		methods("Integer", "chr infinite?", "a.NAME", integers),
		methods("Integer", "divmod", "a.NAME(b)", smallIntegers, integers),
		methods("Integer", "divmod", "a.NAME(7)", integers),
		modularProbes(),
		// VMs differ in how many arguments it takes.
		at(combining, methods("Integer", "__coerce_step_counter", "last = nil\n    a.step(b, 7) { |n| last = n }\n    last", fewIntegers, fewIntegers)),
		methods("Integer", "+ - *", "a.__send__(:NAME, b)", integers, floats),
		methods("Float", "+ - *", "a.__send__(:NAME, b)", floats, integers),
	)
}

// modularProbes need Bignums, as their literal says.
func modularProbes() (all []*probe) {
	for _, code := range []string{"(a * b) & WIDE", "(a * b + WIDE) & b", "(a * b) % WIDE", "(WIDE + a * a) % b"} {
		all = append(all, &probe{
			subject: namedRule{guards.ModularProducts, "Integer"}, stage: combining,
			code: strings.ReplaceAll(code, "WIDE", wideLiteral), operands: []pool{integers, integers},
		})
	}
	return slices.Concat(all, methods("Integer", "& %", "(a * 3 + 1).NAME(b)", smallIntegers, fewIntegers))
}

func stringProbes() []*probe {
	const trims = "strip lstrip rstrip chomp downcase upcase"
	return slices.Concat(
		methods("String", trims+" to_i", "a.NAME", texts),
		methods("String", "[] slice", "a.__send__(:NAME, b)", texts, integers),
		methods("String", "[] slice byteslice", "a.__send__(:NAME, b, c)", texts, smallIntegers, fewIntegers),
		methods("String", "[] slice byteslice", "[a.__send__(:NAME, b..c), a.__send__(:NAME, b...c), a.__send__(:NAME, (b..))]", texts, fewIntegers, fewIntegers),
		methods("String", "<< concat", "a.NAME(b)", texts, texts),
		methods("String", "<< concat", "a.NAME(b)", fewTexts, smallIntegers),
		methods("String", "start_with? end_with?", "a.NAME(b, c)", texts, fewTexts, fewTexts),
		methods("String", "initialize", `[String.new, String.new("ab")]`),
		// Characters and views are not made, so other code reads them.
		at(combining,
			methods("String", "ord size length dup", "(char = a[b]) && char.NAME", texts, fewIntegers),
			methods("String", "size length dup", "(part = a[b, 3]) && part.NAME", texts, fewIntegers),
			methods("String", "size length dup", `"aé".NAME`),
			methods("String", "<=>", "(x = a[0]) && (y = b[0]) && x <=> y", texts, texts),
			methods("String", trims, "a.NAME == b", texts, texts),
		),
	)
}

// keyProbes start from Hashes that the VM has filled, so native code must find the keys where that has put them.
func keyProbes() []*probe {
	const useKey = "[a[key], a.key?(key), a[key] = 1, a[key], a.delete(key), a.key?(key), a[key] = 2]"
	withKey := func(class, key string, operand pool) *probe {
		return &probe{
			subject: namedRule{guards.ObjectKeys, class}, stage: combining, edgesOnly: true,
			code: "key = " + key + "\n    " + useKey, operands: []pool{keyedHashes, operand},
		}
	}
	return []*probe{withKey("Array", "b", tuples), withKey("Object", "b", plainObjects), withKey("Struct", "Pair.new(b[0], b[1])", tuples)}
}

// heirProbes call each method of guards.ClassBlind.
func heirProbes() []*probe {
	on := func(class string, receiver pool, code string) *probe {
		return &probe{subject: namedRule{guards.Heirs, class}, stage: combining, edgesOnly: true, code: code, operands: []pool{receiver, fewIntegers}}
	}
	return []*probe{
		on("Array", heirArrays, "[a.size, a.length, a.empty?, a.first, a.last, a[b], a.at(b), a[b, 1].class, a.first(1).class]"),
		on("Array", heirArrays, "[(a << b).class, a.push(b).class, a.unshift(b).class, a[1] = b, a.pop, a.shift, a.to_s, a.clear.class]"),
		on("Hash", heirHashes, "[a.size, a.length, a.empty?, a[b], a.key?(b), a.has_key?(b), a.include?(b), a.keys, a.values]"),
		on("Hash", heirHashes, "[a[b] = 1, a.store(2, b), a.delete(1), a.size]"),
	}
}

func collectionProbes() []*probe {
	const covers = "=== include? member? cover?"
	return slices.Concat(
		methods("Array", "initialize", "[Array.new, Array.new(a), Array.new(a, b)]", fewIntegers, fewThings),
		methods("Array", "first last size length empty? __svalue pop", "[[].NAME, [a].NAME, [a, b, 3].NAME]", fewThings, fewThings),
		methods("Array", "[] at", "list = [a, 2]\n    [list.__send__(:NAME, 0), list.__send__(:NAME, -1), list.__send__(:NAME, 2)]", fewThings),
		methods("Array", "<< push append", "[a].NAME(b)", fewThings, fewThings),
		methods("Array", "push append", "a.NAME(b, 2)", arrays, fewThings),
		methods("Hash", "[]", `a.__send__(:[], "a")`, hashes),
		methods("Hash", "[]", "table = { a: a }\n    [table.__send__(:[], :a), table.__send__(:[], :b)]", fewThings),
		methods("Hash", "empty? size length", "[{}.NAME, { a: a, b: 2 }.NAME]", fewThings),
		methods("Range", "begin first end last exclude_end?", "a.NAME", ranges),
		methods("Range", "begin first end last exclude_end?", "[(a..b).NAME, (a...b).NAME]", fewIntegers, fewIntegers),
		methods("Range", covers, "a.NAME(b)", ranges, comparableIntegers),
		methods("Range", covers, "[(a..b).NAME(c), (a...b).NAME(c)]", fewIntegers, fewIntegers, fewIntegers),
		methods("Range", covers, `[("a".."f").NAME(a), ("0"..."9").NAME(a)]`, texts),
		at(combining,
			methods("Array", "initialize", "Array.new(a) { |i| [i, b] }", fewIntegers, fewThings),
			methods("Array", "==", "[a == nil, a == 1, a == :a, a == \"\"]", arrays),
			methods("Array", "__ary_eq", "[a.NAME(Object.new), a.NAME(a), a.NAME(b), a.NAME(nil)]", arrays, arrays),
			methods("Range", "==", "a.__send__(:==, Object.new)", ranges),
		),
	)
}

func formatProbes() []*probe {
	const formats = "format sprintf"
	all := slices.Concat(
		methods("Object", formats, `NAME("%d|%5i|%-5u|%05d|%%", a, a, a, a)`, integers),
		methods("Object", formats, `NAME("%x|%04X|%o|%8b", a, a, a, a)`, integers),
		methods("Object", formats, `NAME("%+d|% d|%#x|%.3d", a, a, a, a)`, integers),
		methods("Object", formats, `NAME("%s|%6s|%-6s", a, a, a)`, texts),
		methods("Object", formats, `NAME("%s|%4s", a, b)`, symbols, fewIntegers),
		methods("Object", formats, `NAME("%f|%.2f|%10.3e|%g", a, a, a, a)`, floats),
		methods("Array", "pack", `a.pack("C*")`, arrays),
		methods("Array", "pack", `a.pack("n*")`, arrays),
		methods("Array", "pack", `[a.pack("S*"), a.pack("l>*"), a.pack("V*")]`, arrays),
		methods("Array", "pack", `a.pack("q*")`, arrays),
		methods("Array", "pack", `a.pack("U*")`, arrays),
		methods("Array", "pack", `Array.new(2, a).pack("U*")`, integers),
		methods("Array", "pack", `[a.pack("e*"), a.pack("G*"), a.pack("d*"), a.pack("F*")]`, arrays),
		methods("Array", "pack", `[Array.new(2, a).pack("E*"), Array.new(2, b).pack("g*")]`, integers, floats),
		methods("Array", "pack", `[a].pack("U")`, integers),
		methods("Array", "pack", `[a, a, a].pack("a3A3Z*")`, texts),
		methods("Array", "pack", `[a, a].pack("Gg")`, floats),
		methods("Array", "pack", `[a, a, a, a, a, a].pack("CcnvNV")`, integers),
		methods("Array", "pack", `[a, a, a, a, a, a].pack("Ss<S>lL<l>")`, integers),
	)
	for _, template := range []string{"C", "c", "n", "v", "N", "V", "s<", "S>", "l", "L>", "Cxn", "C*", "a2A*", "U*", "x2q"} {
		all = append(all, methods("String", "unpack unpack1", `a.NAME("`+template+`")`, texts)...)
	}
	return all
}
