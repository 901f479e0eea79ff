package program

import "strings"

// cCall is a call in C. Most start with mrb, a class and a name.
type cCall struct {
	name   string
	texts  []string
	values []value
}

func (c cCall) value(index int) value { return argumentAt(c.values, index) }

// identifier returns the name that an argument ends in, which skips any cast.
func (c cCall) identifier(index int) string {
	if index >= len(c.texts) {
		return ""
	}
	return trailingIdentifier(c.texts[index])
}

// presymAffixes says what each macro for a predefined symbol adds to its argument.
var presymAffixes = map[string][2]string{
	"MRB_SYM": {}, "MRB_ERROR_SYM": {}, "MRB_SYM_Q": {"", "?"}, "MRB_SYM_B": {"", "!"}, "MRB_SYM_E": {"", "="},
	"MRB_IVSYM": {"@", ""},
}

// operatorSymbols is the meaning of MRB_OPSYM's arguments.
var operatorSymbols = map[string]string{
	"not": "!", "mod": "%", "and": "&", "mul": "*", "add": "+", "sub": "-", "div": "/", "lt": "<", "gt": ">",
	"xor": "^", "tick": "`", "or": "|", "neg": "~", "neq": "!=", "nmatch": "!~", "andand": "&&", "pow": "**",
	"plus": "+@", "minus": "-@", "lshift": "<<", "le": "<=", "eq": "==", "match": "=~", "ge": ">=", "rshift": ">>",
	"aref": "[]", "oror": "||", "cmp": "<=>", "eqq": "===", "aset": "[]=",
}

func presym(macro, argument string) (string, bool) {
	if macro == "MRB_OPSYM" {
		name, ok := operatorSymbols[argument]
		return name, ok
	}
	affixes, ok := presymAffixes[macro]
	if !ok {
		return "", false
	}
	return affixes[0] + argument + affixes[1], true
}

// callAPI follows a function of mruby's API, and reports false for any other.
// A function and its _id form differ only in how they take names, so they are one here.
func (f *cFrame) callAPI(c cCall) (value, bool) {
	c.name = strings.TrimSuffix(c.name, "_id")
	switch c.name {
	case "mrb_obj_value", "mrb_class_ptr", "mrb_fixnum_value", "mrb_symbol_value":
		return c.value(0), true
	case "mrb_int_value", "mrb_str_new_lit", "mrb_str_new_cstr":
		return c.value(1), true
	case "mrb_intern_lit", "mrb_intern_cstr":
		return f.foldUnary("to_sym", c.value(1)), true
	case "mrb_singleton_class", "mrb_singleton_class_ptr":
		return classValue(singletonOf(c.value(1))), true
	case "boot_defclass":
		return classValue(f.bootedUnder(c.value(1).class)), true
	case "mrb_define_class", "mrb_define_module", "mrb_class_get", "mrb_module_get", "mrb_exc_get", "mrb_define_global_const":
		c.values = append([]value{{}, classValue(f.object)}, c.values[1:]...)
	case "mrb_include_module", "mrb_prepend_module", "MRB_MT_INIT_ROM", "mrb_mt_init_rom":
		f.extendClass(c)
		return value{}, true
	}
	class, name := c.value(1).class, c.value(2)
	if class == nil || !name.isName() {
		return value{}, strings.HasPrefix(c.name, "mrb_define_") && f.library == f.object.Library
	}
	if result, known := f.callConstantAPI(c, class, name.text); known {
		return result, true
	}
	return value{}, f.callMethodAPI(c, class, name.text)
}

// bootedUnder returns the class that the VM makes by hand with a given superclass. They form one chain, down to Class.
func (f *cFrame) bootedUnder(super *Class) *Class {
	c := f.class
	for c != nil && c.Super != super {
		c = c.Super
	}
	return c
}

func (f *cFrame) callConstantAPI(c cCall, outer *Class, name string) (value, bool) {
	switch strings.TrimSuffix(c.name, "_under") {
	case "mrb_define_class":
		return classValue(f.openClass(outer, name, c.value(3))), true
	case "mrb_define_module":
		return classValue(f.openModule(outer, name)), true
	case "mrb_class_get", "mrb_module_get", "mrb_exc_get", "mrb_const_get":
		return constantValue(f.Constant([]*Class{outer}, name)), true
	case "mrb_define_const", "mrb_define_global_const", "mrb_const_set":
		f.setConstant(outer, name, c.value(3))
		return value{}, true
	}
	return value{}, false
}

func (f *cFrame) callMethodAPI(c cCall, class *Class, name string) bool {
	public := Method{Kind: CFunction, Function: c.identifier(3), File: f.file.path}
	public.ReadsFrames = f.readers.include(public.Function) || (f.readers.hasAny && f.isVariable(public.Function))
	private := public
	private.Visibility = Private
	switch c.name {
	case "mrb_define_method":
		f.define(class, name, public)
	case "mrb_define_private_method":
		f.define(class, name, private)
	case "mrb_define_class_method", "mrb_define_singleton_method":
		f.define(class.Singleton(), name, public)
	case "mrb_define_module_function":
		f.define(class.Singleton(), name, public)
		f.define(class, name, private)
	case "mrb_define_method_raw": // the core uses it for bytecode that is written by hand
		f.define(class, name, Method{Kind: Opaque, File: f.file.path})
	case "mrb_define_alias", "mrb_alias_method":
		f.alias(class, name, c.value(3).text)
	case "mrb_undef_method":
		f.undefine(class, name)
	case "mrb_undef_class_method":
		f.undefine(class.Singleton(), name)
	case "mrb_remove_method":
		delete(class.Methods, name)
	default:
		return false
	}
	return true
}

// extendClass adds a module or a ROM table to a class.
func (f *cFrame) extendClass(c cCall) {
	switch class := c.value(1).class; {
	case class == nil:
	case c.name == "mrb_include_module":
		mix(class, c.value(2), (*Class).include)
	case c.name == "mrb_prepend_module":
		mix(class, c.value(2), (*Class).prepend)
	default:
		for _, row := range splitOutside(f.file.tables[c.identifier(2)], ",") {
			f.defineROMEntry(class, row)
		}
	}
}

// defineROMEntry reads a row of the form MRB_MT_ENTRY(function, symbol, flags).
func (f *cFrame) defineROMEntry(class *Class, row string) {
	macro, columns, _ := splitCall(row)
	if macro != "MRB_MT_ENTRY" || len(columns) != 3 {
		return
	}
	entry := Method{Kind: CFunction, Function: trailingIdentifier(columns[0]), File: f.file.path}
	entry.ReadsFrames = f.readers.include(entry.Function)
	if strings.Contains(columns[2], "MRB_MT_PRIVATE") {
		entry.Visibility = Private
	}
	name := f.evaluate(columns[1])
	// A ROM table goes in front of earlier ones, but behind whatever was defined one by one.
	if old := class.Methods[name.text]; name.isName() && (old == nil || f.inROM[old]) {
		f.inROM[f.define(class, name.text, entry)] = true
	}
}
