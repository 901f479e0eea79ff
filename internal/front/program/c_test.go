package program_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mrbaot/mrbaot/internal/driver/testvm"
	"github.com/mrbaot/mrbaot/internal/front/program"
)

// writeFiles creates files in a new folder and returns the path of main.c.
func writeFiles(t *testing.T, files map[string]string) string {
	t.Helper()
	return filepath.Join(testvm.WriteFiles(t, files), "main.c")
}

func load(t *testing.T, facts program.Facts, libraries ...*program.Library) *program.Program {
	t.Helper()
	p, err := program.Load(libraries, facts)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

const lampGem = `
#define LEVELS (4)
#define LAMP_NAME MRB_SYM(Lamp)
static struct RClass *parts;

static const mrb_mt_entry first_rom[] = {
  MRB_MT_ENTRY(lamp_on_p, MRB_SYM_Q(on), MRB_ARGS_NONE()), /* a comment, with a comma */
  MRB_MT_ENTRY(lamp_old, MRB_OPSYM(aref), MRB_ARGS_ARG(1,1)),
#ifndef MRB_NO_FLOAT
  MRB_MT_ENTRY(lamp_dim, MRB_SYM_B(dim), MRB_ARGS_NONE() | MRB_MT_PRIVATE),
#endif
};
static const mrb_mt_entry second_rom[] = {
  MRB_MT_ENTRY(lamp_new, MRB_OPSYM(aref), 0), MRB_MT_ENTRY(lamp_hidden, MRB_SYM_E(level), 0),
};

static mrb_value never_called(mrb_state *mrb, mrb_value self) {
  puts("} /*"); putchar('{');
  mrb_define_method(mrb, mrb->object_class, "later", f, 0);
}

static void add_switch(mrb_state *mrb, struct RClass *c, const char *name) {
  mrb_define_method(mrb, c, name, (mrb_func_t)lamp_switch, 0);
  mrb_include_module(mrb, c, parts);
}

void
mrb_lamp_gem_init(mrb_state* mrb)
{
  struct RClass *lamp, *bulb;
  mrb->lamp_class = lamp = mrb_define_class_id(mrb, LAMP_NAME, mrb->object_class);
  parts = mrb_define_module_under(mrb, lamp, "Parts");
  bulb = mrb_define_class_under_id(mrb, parts, MRB_SYM(Bulb),
                                   mrb_class_get(mrb, "Lamp"));
  mrb_define_method_id(mrb, mrb->lamp_class, MRB_SYM_E(level), lamp_set_level, MRB_ARGS_REQ(1));
  MRB_MT_INIT_ROM(mrb, lamp, first_rom);
  MRB_MT_INIT_ROM(mrb, lamp, second_rom);
  if (lamp != NULL) add_switch(mrb, lamp, "switch");
  // mrb_define_method(mrb, lamp, "commented", f, 0);
  mrb_define_class_method(mrb, lamp, "all", lamp_all, 0);
  mrb_define_module_function(mrb, parts, "count", parts_count, 0);
  mrb_define_alias(mrb, lamp, "lit?", "on?");
  mrb_undef_method(mrb, bulb, "switch");
  mrb_define_method_raw(mrb, bulb, MRB_SYM(raw), m);
  mrb_define_const(mrb, lamp, "LEVELS", mrb_fixnum_value(LEVELS));
  mrb_define_const(mrb, lamp, "TWICE", mrb_fixnum_value(LEVELS * 2));
#if defined MRB_INT32 && WATTS >= 40
  mrb_define_method(mrb, lamp, "bright", f, 0);
#elif !defined(MRB_INT32)
  mrb_define_method(mrb, lamp, "wide", f, 0);
#else
  mrb_define_method(mrb, lamp, "neither", f, 0);
#endif
}
`

func lampLibrary(t *testing.T) *program.Library {
	t.Helper()
	return &program.Library{Name: "lamp", CFiles: []string{writeFiles(t, map[string]string{
		"main.c":        "#if defined(PICORB_VM_MRUBYC)\n#include \"mrubyc/lamp.c\"\n#else\n#include \"mruby/lamp.c\"\n#endif\n",
		"mruby/lamp.c":  lampGem,
		"mrubyc/lamp.c": `void mrb_other_gem_init(mrb_state *mrb) { mrb_define_module(mrb, "Wrong"); }`,
	})}}
}

func TestCDefinitions(t *testing.T) {
	p := load(t, program.Facts{}, &program.Library{Name: "core"}, lampLibrary(t))
	checkLookups(t, p, map[string]string{
		"Lamp#on?": "Lamp#on? c", "Lamp#lit?": "Lamp#lit? c", "Lamp#dim!": "Lamp#dim! c private",
		"Lamp#count": "Lamp::Parts#count c private", "Lamp::Parts.count": "Lamp::Parts.count c",
		"Lamp::Parts::Bulb.all": "Lamp.all c", "Lamp::Parts::Bulb#raw": "Lamp::Parts::Bulb#raw opaque",
		"Lamp::Parts::Bulb#switch": "missing", "Lamp#commented": "missing", "Lamp#later": "missing", "Wrong#x": "no class",
		"Lamp#wide": "Lamp#wide c", "Lamp#bright": "missing", "Lamp#neither": "missing",
	})
	lamp := p.Class("Lamp")
	for name, want := range map[string]string{"[]": "lamp_new", "level=": "lamp_set_level", "switch": "lamp_switch", "lit?": "lamp_on_p"} {
		if got := lamp.Lookup(name).Function; got != want {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
	if lamp.Constant("LEVELS").Int != 4 || lamp.Constant("TWICE").Kind != program.UnknownValue {
		t.Errorf("wrong constants: %+v, %+v", lamp.Constant("LEVELS"), lamp.Constant("TWICE"))
	}
}

func TestCConditions(t *testing.T) {
	p := load(t, program.Facts{Int32: true, NoFloat: true, Defines: []string{"WATTS=60"}}, lampLibrary(t))
	checkLookups(t, p, map[string]string{"Lamp#bright": "Lamp#bright c", "Lamp#wide": "missing", "Lamp#dim!": "missing"})
}

func TestCoreStartsInItsOwnOrder(t *testing.T) {
	const steps = `
void mrb_init_second(mrb_state *mrb) { mrb_define_module(mrb, "Second"); }
void mrb_init_first(mrb_state *mrb) { mrb_define_module(mrb, "First"); }
#define EACH(call) call(mrb_init_first) \
  call(mrb_init_second)
`
	for _, body := range []string{"mrb_init_first(mrb); DONE; mrb_init_second(mrb);", "EACH(CALL)"} {
		source := steps + "void mrb_init_core(mrb_state *mrb) {" + body + "}"
		p := load(t, program.Facts{}, &program.Library{CFiles: []string{writeFiles(t, map[string]string{"main.c": source})}})
		if got := fmt.Sprint(p.Classes()); got != "[BasicObject Object Module Class First Second]" {
			t.Errorf("%s: got %s", body, got)
		}
	}
}

func TestModuleFunctionFollowsTheTree(t *testing.T) {
	_, compiled := testvm.Default.Load(t, "module M; def a; end; module_function :a; module_function; def b; end; public; def c; end; end")
	for body, want := range map[string]string{
		"mrb_define_method_raw(); /* MODFUNC */":                           "M#a M.a M#b M#c",
		"SET_MODFUNC(); mrb_define_method_raw(); mrb_define_method_raw();": "M#a M.a M#b M.b M#c",
	} {
		source := fmt.Sprintf("mrb_value mrb_mod_module_function(mrb_state *mrb) { %s }", body)
		gem := &program.Library{Code: compiled.Code}
		p := load(t, program.Facts{}, &program.Library{CFiles: []string{writeFiles(t, map[string]string{"main.c": source})}}, gem)
		if got := fullNames(p.Defined(gem)); got != want {
			t.Errorf("%s: got %s, want %s", body, got, want)
		}
	}
}

func TestMissingCFile(t *testing.T) {
	_, err := program.Load([]*program.Library{{Name: "lamp", CFiles: []string{filepath.Join(t.TempDir(), "gone.c")}}}, program.Facts{})
	if err == nil || !strings.Contains(err.Error(), "lamp") || !strings.Contains(err.Error(), "gone.c") {
		t.Errorf("got %v", err)
	}
}

func FuzzCSource(f *testing.F) {
	f.Add(lampGem)
	f.Add("#define A A\n#include \"main.c\"\nvoid a_gem_init(void) { a_gem_init(); a_gem_init(A); }")
	f.Add("void a_gem_init(void) { mrb_define_class(); if (; x = (\"")
	f.Fuzz(func(t *testing.T, source string) {
		load(t, program.Facts{}, &program.Library{CFiles: []string{writeFiles(t, map[string]string{"main.c": source})}})
	})
}
