package program_test

import (
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mrbaot/mrbaot/internal/driver/target"
	"github.com/mrbaot/mrbaot/internal/driver/testvm"
	"github.com/mrbaot/mrbaot/internal/front/program"
)

// probe gives the script what Ruby's reflection cannot tell without line tables: whether a method is written in C.
const probe = `
#include <stdio.h>
#include <mruby.h>
#include <mruby/class.h>
#include <mruby/proc.h>

static mrb_value
search(mrb_state *mrb, mrb_value self)
{
  mrb_value receiver;
  mrb_sym name;
  (void)self;
  mrb_get_args(mrb, "on", &receiver, &name);
  struct RClass *owner = mrb_class_ptr(receiver);
  mrb_method_t m = mrb_method_search_vm(mrb, &owner, name);
  if (MRB_METHOD_UNDEF_P(m)) return mrb_str_new_lit(mrb, "missing");
  mrb_bool in_c = MRB_METHOD_CFUNC_P(m);
#ifdef MRB_PROC_ALIAS_P
  if (MRB_METHOD_PROC_P(m) && MRB_PROC_ALIAS_P(MRB_METHOD_PROC(m))) in_c = MRB_PROC_CFUNC_P(MRB_METHOD_PROC(m)->upper);
#endif
  return mrb_format(mrb, "%v %s", mrb_obj_value(owner->tt == MRB_TT_ICLASS ? owner->c : owner), in_c ? "c" : "ruby");
}

static mrb_value
say(mrb_state *mrb, mrb_value self)
{
  const char *line;
  mrb_get_args(mrb, "z", &line);
  puts(line);
  return self;
}

void install_probe(mrb_state *mrb);

void
install_probe(mrb_state *mrb)
{
  mrb_define_singleton_method(mrb, mrb->top_self, "search", search, MRB_ARGS_REQ(2));
  mrb_define_singleton_method(mrb, mrb->top_self, "say", say, MRB_ARGS_REQ(1));
}
`

const reportMethod = `
def self.report(c, names)
  say "#{c} ancestors: #{c.ancestors.map { |a| a.to_s }.join(" ")}"
  names += c.instance_methods(false) if c.respond_to?(:instance_methods)
  names.each { |name| say "#{c} #{name} #{search(c, name.to_sym)}" }
end
`

// The model must agree with the VM on the owner and language of every method that either knows, in every class.
func TestModelAgreesWithTheVM(t *testing.T) {
	testvm.Each(t, func(t *testing.T, tree testvm.Tree) {
		gem := testvm.WriteGem(t, definitions, "")
		p, _ := tree.LoadGem(t, gem)
		script, classes := reportScript(p)
		reported := map[*program.Class]bool{}
		for line := range strings.Lines(runWithProbe(t, tree.VM(t, gem), script)) {
			fields := strings.Fields(line)
			c := classes[fields[0]]
			reported[c] = true
			if model, agree := modelAnswer(c, fields[1], fields[2:]); !agree {
				t.Errorf("the VM has %s; the model has %s", strings.TrimSpace(line), model)
			}
		}
		if len(reported) != len(classes) || !reported[p.Class("String")] {
			t.Errorf("the VM reported on %d of %d classes", len(reported), len(classes))
		}
	})
}

// reportScript returns a script that reports on each class, and the classes by their printed names.
func reportScript(p *program.Program) (string, map[string]*program.Class) {
	script, classes := reportMethod, map[string]*program.Class{}
	report := func(c *program.Class, expression string) {
		names := map[string]*program.Method{}
		for _, ancestor := range c.Ancestors() {
			maps.Copy(names, ancestor.Methods)
		}
		classes[c.String()] = c
		script += fmt.Sprintf("report(%s, %q.split)\n", expression, strings.Join(slices.Sorted(maps.Keys(names)), " "))
	}
	for _, c := range p.Classes() {
		if c.IsLone {
			continue // its name is an object's
		}
		report(c, c.Name)
		report(c.Singleton(), "(class << "+c.Name+"; self; end)")
	}
	return script, classes
}

func runWithProbe(t *testing.T, vm *target.VM, source string) string {
	t.Helper()
	object, err := vm.CompileText(t.Context(), "probe.c", []byte(probe))
	if err != nil {
		t.Fatal(err)
	}
	script, err := vm.Script(t.Context(), filepath.Join(testvm.WriteFiles(t, map[string]string{"report.rb": source}), "report.rb"))
	if err != nil {
		t.Fatal(err)
	}
	line, err := vm.Command(t.Context(), target.Program{Objects: []string{object}, Before: "install_probe"}, script)
	if err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(t.Context(), line[0], line[1:]...)
	command.Stderr = t.Output()
	output, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	return string(output)
}

// modelAnswer checks one line of the VM's report.
func modelAnswer(c *program.Class, name string, vm []string) (model string, agree bool) {
	switch m := c.Lookup(name); {
	case name == "ancestors:":
		model = strings.Trim(fmt.Sprint(c.Ancestors()), "[]")
	case m == nil:
		model = "missing"
	case m.Kind == program.Opaque:
		return m.Owner.String(), m.Owner.String() == vm[0]
	case m.Kind == program.Bytecode:
		model = m.Owner.String() + " ruby"
	default:
		model = m.Owner.String() + " c"
	}
	return model, model == strings.Join(vm, " ")
}
