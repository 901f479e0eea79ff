package program

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Bounds for each library, so that no recursion of functions or macros runs away.
const (
	maxCDepth = 64
	cFuel     = 1 << 18
)

// cRunner follows a library's initialisation in C. It runs every statement once, whatever the conditions around it.
type cRunner struct {
	*loader
	functions map[string][]*cFunction // several files may have a static function of one name
	depth     int
	fuel      int
}

// cFrame is a run of a C function.
type cFrame struct {
	*cRunner
	file   *cFile
	locals map[string]value
	result value
}

var (
	identifier = regexp.MustCompile(`\w+`)
	coreStep   = regexp.MustCompile(`\bmrb_init_\w+`)
)

func (l *loader) loadC() error {
	files, err := readCFiles(l.library.CFiles, l.macros)
	if err != nil {
		return err
	}
	r := &cRunner{loader: l, functions: map[string][]*cFunction{}, fuel: cFuel}
	var entries []string
	for _, file := range files {
		for _, function := range file.functions {
			r.functions[function.name] = append(r.functions[function.name], function)
			switch {
			case function.name == "mrb_init_core":
				entries = append(entries, coreSteps(function)...)
			case function.name == "mrb_mod_module_function":
				l.moduleFunction = readModuleFunctionRules(function.body)
			case strings.HasSuffix(function.name, "_gem_init") && !slices.Contains(entries, function.name):
				entries = append(entries, function.name)
			}
		}
	}
	for _, name := range entries {
		if candidates := r.functions[name]; candidates != nil {
			r.call(candidates[0], nil)
		}
	}
	return nil
}

// coreSteps lists the functions that mrb_init_core calls, directly or through a macro that lists them.
func coreSteps(initCore *cFunction) []string {
	expanded := identifier.ReplaceAllStringFunc(initCore.body, func(name string) string {
		return name + " " + initCore.file.macros[name]
	})
	return coreStep.FindAllString(expanded, -1)
}

// readModuleFunctionRules goes by the code, because trees with the same version number differ.
func readModuleFunctionRules(body string) moduleFunctionRules {
	definesTwice := strings.Count(body, "mrb_define_method_raw") > 1
	return moduleFunctionRules{
		opensScope:    strings.Contains(body, "MODFUNC"),
		hidesOriginal: definesTwice,
		hidesCopy:     !definesTwice && strings.Contains(body, "PRIVATE"),
	}
}

func (r *cRunner) call(function *cFunction, arguments []value) value {
	if function.running {
		return value{}
	}
	function.running = true
	defer func() { function.running = false }()

	f := &cFrame{cRunner: r, file: function.file, locals: map[string]value{}}
	for i, parameter := range splitOutside(function.parameters, ",") {
		f.locals[trailingIdentifier(parameter)] = argumentAt(arguments, i)
	}
	for _, statement := range splitOutside(function.body, ";{}") {
		f.statement(statement)
	}
	return f.result
}

func (f *cFrame) statement(text string) {
	for {
		word := leadingIdentifier(text)
		rest := strings.TrimSpace(text[len(word):])
		switch word {
		case "if", "while", "for":
			text = strings.TrimSpace(rest[min(closingBracket(rest, 0)+1, len(rest)):])
		case "else", "do":
			text = rest
		case "return":
			f.result = f.evaluate(rest)
			return
		default:
			for _, declarator := range splitOutside(text, ",") {
				f.evaluate(declarator)
			}
			return
		}
	}
}

// evaluate follows assignments, calls, names and literals. Any other expression is unknown.
func (f *cFrame) evaluate(text string) value {
	f.fuel--
	if text == "" || f.fuel < 0 || f.depth > maxCDepth {
		return value{}
	}
	f.depth++
	defer func() { f.depth-- }()

	if parts := splitOutside(text, "="); len(parts) > 1 {
		result := f.evaluate(parts[len(parts)-1])
		for _, target := range parts[:len(parts)-1] {
			f.assign(target, result)
		}
		return result
	}
	if name, arguments, ok := splitCall(text); ok {
		return f.evaluateCall(name, arguments)
	}
	switch {
	case text[0] == '(':
		end := closingBracket(text, 0)
		if end >= len(text)-1 {
			return f.evaluate(strings.TrimSpace(text[1:end]))
		}
		if after := strings.TrimSpace(text[end+1:]); after != "" && isIdentifierByte(after[0]) {
			return f.evaluate(after) // a cast
		}
	case text[0] == '"':
		if s, err := strconv.Unquote(text); err == nil {
			return stringValue(s)
		}
	case strings.HasPrefix(text, "mrb->"):
		return f.fields[text]
	default:
		if n, err := strconv.ParseInt(strings.TrimRight(text, "uUlL"), 0, 64); err == nil {
			return intValue(n)
		}
		return f.variable(text)
	}
	return value{}
}

// assign is given all that stands before an equals sign, the type included.
func (f *cFrame) assign(target string, v value) {
	switch name := trailingIdentifier(target); {
	case name == "": // a comparison or a compound assignment
	case target == "mrb->"+name:
		f.fields[target] = v
	default:
		f.locals[name], f.file.variables[name] = v, v
	}
}

// isVariable reports whether a parameter or a local hides whatever else has the name.
func (f *cFrame) isVariable(name string) bool {
	_, isLocal := f.locals[name]
	return isLocal
}

func (f *cFrame) variable(name string) value {
	if v, ok := f.locals[name]; ok {
		return v
	}
	if v, ok := f.file.variables[name]; ok {
		return v
	}
	if text, ok := f.file.macros[name]; ok && !strings.HasPrefix(text, "(") { // not a macro with parameters
		return f.evaluate(strings.TrimSpace(text))
	}
	if exception, ok := strings.CutPrefix(name, "E_"); ok {
		return classValue(f.exceptionClass(exception))
	}
	return value{}
}

// exceptionClass finds the class behind a macro such as E_STANDARD_ERROR.
func (f *cFrame) exceptionClass(macro string) *Class {
	name := strings.NewReplacer("ZERODIV_", "ZERODIVISION", "NOTIMP_", "NOTIMPLEMENTED", "_", "").Replace(macro)
	for _, c := range f.classes {
		if strings.EqualFold(c.Name, name) {
			return c
		}
	}
	return nil
}

func (f *cFrame) evaluateCall(name string, texts []string) value {
	if symbol, ok := presym(name, texts[0]); ok {
		return symbolValue(symbol)
	}
	c := cCall{name: name, texts: texts, values: make([]value, len(texts))}
	for i, text := range texts {
		c.values[i] = f.evaluate(text)
	}
	if result, known := f.callAPI(c); known {
		return result
	}
	if function := f.helper(name); function != nil {
		return f.call(function, c.values)
	}
	return value{}
}

// helper finds a function of this library that seems to take part in its definitions.
func (f *cFrame) helper(name string) *cFunction {
	candidates := f.functions[name]
	if candidates == nil {
		return nil
	}
	function := candidates[max(0, slices.IndexFunc(candidates, func(c *cFunction) bool { return c.file == f.file }))]
	if strings.Contains(name, "init") || strings.Contains(function.body, "mrb_define_") || strings.Contains(function.body, "MRB_MT_INIT") {
		return function
	}
	return nil
}
