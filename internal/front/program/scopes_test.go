package program_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/mrbaot/mrbaot/internal/driver/testvm"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/internal/front/rite"
)

const blinker = `
pin = Gpio.new(25)
level = 0
toggle = -> { level = 1 - level }
toggle.call
START = level
module Lights
  class Lamp
    [:on, :off].each { |name| define_method(name) { name } }
    class << self
      def all = [1].map { |n| n }
    end
  end
end
3.times { pin.write(level) }
while pin.read == 0
  sleep_ms 1
end
def blink = 1
loop { [1].each { blink } }
`

func TestScopes(t *testing.T) {
	testvm.Each(t, func(t *testing.T, tree testvm.Tree) {
		p, library := tree.Load(t, blinker)
		scopes := p.Scopes(library)
		if got, want := fullNames(scopes), "<main> <module:Lights> <class:Lights::Lamp> <singleton:Lights::Lamp>"; got != want {
			t.Fatalf("the scopes are %q, want %q", got, want)
		}
		lamp := p.Class("Lights::Lamp")
		if top := scopes[0]; top.Role != program.TopLevel || top.Owner != p.Class("Object") || top.Body != library.Code {
			t.Errorf("the top level is %+v", top)
		}
		if body := scopes[2]; body.Role != program.ClassBody || body.Owner != lamp.Singleton() || body.Scope[0] != lamp {
			t.Errorf("the class body is %+v", body)
		}
		bodies := map[string]int{}
		library.Code.Walk(func(body *rite.Irep) { bodies[p.MethodOf(body).FullName()]++ })
		for name, want := range map[string]int{"<main>": 5, "<class:Lights::Lamp>": 3, "Lights::Lamp.all": 2, "Object#blink": 1} {
			if bodies[name] != want {
				t.Errorf("%s has %d bodies, want %d", name, bodies[name], want)
			}
		}
		if start := p.Class("Object").Constant("START"); start.Kind != program.UnknownValue {
			t.Errorf("a local that a closure assigns is taken to be %d", start.Int)
		}
	})
}

func TestReadsFrames(t *testing.T) {
	for _, test := range []struct {
		name, source, header string
		want                 bool
	}{
		{"a driver", `int ci; /* mrb->c->ci */ const char *s = "c->ci"; int f(void) { return pin->cis + ci; }`, "", false},
		{"a member", "int f(void) { return mrb->c -> ci[-1].n; }", "", true},
		{"a function", "void f(void) { mrb_proc_get_caller(mrb, &env); }", "", true},
		{"either arm", "#ifdef ELSEWHERE\nmrb_callinfo *frame;\n#endif", "", true},
		{"its own header", `#include "lamp.h"`, "#define CALLER (mrb->c->ci - 1)", true},
	} {
		path := writeFiles(t, map[string]string{"main.c": test.source, "lamp.h": test.header})
		library := &program.Library{Name: "lamp", CFiles: []string{path}}
		load(t, program.Facts{}, library)
		if library.ReadsFrames != test.want {
			t.Errorf("%s: ReadsFrames is %v", test.name, library.ReadsFrames)
		}
	}
}

func TestReached(t *testing.T) {
	p, library := testvm.Default.Load(t, `
class Base; def initialize; end; def step = helper; def helper = 1; def idle = 2; end
class Used < Base; def run = [1].each { step }; end
class Unused; def run = 3; def to_s = ""; end
Used.new.run`)
	reached := p.Reached(library)
	got := slices.DeleteFunc(slices.Clone(p.Defined(library)), func(m *program.Method) bool { return !reached[m] })
	if want := "Base#initialize Base#step Base#helper Used#run"; fullNames(got) != want {
		t.Errorf("reached %q, want %q", fullNames(got), want)
	}
}

func TestMethodsThatReadFrames(t *testing.T) {
	const gem = `
#define CALLER (mrb->c->ci - 1)
static mrb_value helper(mrb_state *mrb);
static mrb_value plain(mrb_state *mrb, mrb_value self) { if (x) { return driver(self); } }
static mrb_value indirect(mrb_state *mrb, mrb_value self) { return helper(mrb); }
static __attribute__((noinline)) mrb_value helper(mrb_state *mrb) { return CALLER->stack[1]; }
%s
void mrb_lamp_gem_init(mrb_state *mrb) {
  mrb_define_method(mrb, mrb->object_class, "plain", plain, 0);
  mrb_define_method(mrb, mrb->object_class, "indirect", indirect, 0);
  mrb_define_method(mrb, mrb->object_class, "elsewhere", elsewhere, 0);
}`
	for more, isPlainInDoubt := range map[string]bool{
		"":                                     false,
		"static hook hooks[] = {helper};":      true,
		"static hook driver = helper;":         true,
		"void set(void) { driver = helper; }":  true,
		"DRIVER(driver) { helper(mrb); }":      true,
		"#define CALL(x) hel##x(mrb)":          true,
		"struct saved { mrb_callinfo *top; };": true,
		"#if A\nvoid f(int a) {\n#else\nvoid f(void) {\n#endif\n}": true,
	} {
		path := writeFiles(t, map[string]string{"main.c": fmt.Sprintf(gem, more)})
		methods := load(t, program.Facts{}, &program.Library{Name: "lamp", CFiles: []string{path}}).Class("Object").Methods
		for name, want := range map[string]bool{"plain": isPlainInDoubt, "indirect": true, "elsewhere": true} {
			if methods[name].ReadsFrames != want {
				t.Errorf("with %q, whether %s reads frames is %v", more, name, !want)
			}
		}
	}
}
