package target_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/mrbaot/mrbaot/internal/base/cache"
	"github.com/mrbaot/mrbaot/internal/base/diag"
	"github.com/mrbaot/mrbaot/internal/driver/target"
	"github.com/mrbaot/mrbaot/internal/driver/testvm"
	"github.com/mrbaot/mrbaot/internal/front/gem"
)

const answerInC = `#include <stdio.h>
#include <mruby.h>
#include "answer.h"
static mrb_value answer(mrb_state *mrb, mrb_value self) { return mrb_fixnum_value(ANSWER); }
static mrb_value show(mrb_state *mrb, mrb_value self) { printf("%d", (int)mrb_integer(mrb_get_arg1(mrb))); return self; }
void mrb_native_gem_init(mrb_state *mrb) {
  mrb_define_method(mrb, mrb->kernel_module, "answer", answer, MRB_ARGS_NONE());
  mrb_define_method(mrb, mrb->kernel_module, "show", show, MRB_ARGS_REQ(1));
}
void mrb_native_gem_final(mrb_state *mrb) { printf("."); }
`

// workshop has a cache of its own, and a gem with C, a dependency and hand-picked Ruby files.
type workshop struct {
	*testing.T
	dir     string
	options target.Options
}

func newWorkshop(t *testing.T) workshop {
	root := testvm.Default.VM(t, "").Root
	t.Setenv(cache.Variable, t.TempDir())
	dir := testvm.WriteFiles(t, map[string]string{
		"config.rb": "MRuby::Build.new { |conf| conf.toolchain; conf.cc.flags << '-O0' << '-g0' }\n",
		"native/mrbgem.rake": `MRuby::Gem::Specification.new("native") do |spec|
  spec.license = spec.author = "test"
  build.gem File.expand_path("../helper", dir)
  build.gem File.expand_path("../table", dir)
  spec.add_dependency "helper"
  spec.add_dependency "table"
  spec.rbfiles = ["#{dir}/lib/second.rb", "#{dir}/lib/first.rb"]
end`,
		"native/src/native.c":     answerInC,
		"native/include/answer.h": "#define ANSWER 40\n",
		"native/lib/second.rb":    "STEP = HELPED\n",
		"native/lib/first.rb":     "RESULT = answer + STEP\n",
		"helper/mrbgem.rake":      `MRuby::Gem::Specification.new("helper") { |spec| spec.license = spec.author = "test" }`,
		"table/mrbgem.rake": `MRuby::Gem::Specification.new("table") do |spec|
  spec.license = spec.author = "test"
  spec.rbfiles = ["#{build_dir}/table.rb"]
  file spec.rbfiles.first => "#{dir}/size.txt" do |task|
    mkdir_p build_dir
    sh "sed 's/^/SIZE = /' '#{task.source}' > '#{task.name}'"
  end
end`,
		"table/size.txt":       "0\n",
		"helper/mrblib/a/b.rb": "HELPED = 2\n",
		"main.rb":              "show RESULT\n",
	})
	return workshop{t, dir, target.Options{Tree: root, Config: filepath.Join(dir, "config.rb")}}
}

func (w workshop) edit(name, text string) {
	if err := os.MkdirAll(filepath.Dir(filepath.Join(w.dir, name)), 0o777); err != nil {
		w.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(w.dir, name), []byte(text), 0o666); err != nil {
		w.Fatal(err)
	}
}

func (w workshop) vm(ctx context.Context, messages *strings.Builder) (*target.VM, error) {
	options := w.options
	options.Messages = messages
	tree, err := target.Open(ctx, options)
	if err != nil {
		return nil, err
	}
	g, err := gem.Open(filepath.Join(w.dir, "native"))
	if err != nil {
		return nil, err
	}
	return tree.VM(ctx, g, false)
}

// run returns what the script printed, and what mrbaot said while it built.
func (w workshop) run() (output, messages string) {
	var said strings.Builder
	vm, err := w.vm(w.Context(), &said)
	var script target.Script
	var command []string
	if err == nil {
		script, err = vm.Script(w.Context(), filepath.Join(w.dir, "main.rb"))
	}
	if err == nil {
		command, err = vm.Command(w.Context(), target.Program{}, script)
	}
	if err != nil {
		return err.Error(), said.String()
	}
	printed, _ := exec.Command(command[0], command[1:]...).CombinedOutput()
	return string(printed), said.String()
}

func (w workshop) expect(step, wantOutput, wantMessage string) {
	w.Helper()
	output, messages := w.run()
	if output != wantOutput || !strings.Contains(messages, wantMessage) || wantMessage == "" && messages != "" {
		w.Fatalf("%s: printed %q and said %q, want %q and %q", step, output, messages, wantOutput, wantMessage)
	}
}

// interrupt cancels a build once it has written an object, and then ruins that object.
func (w workshop) interrupt() {
	ctx, cancel := context.WithCancel(w.Context())
	defer cancel()
	ended := make(chan error, 1)
	go func() {
		_, err := w.vm(ctx, &strings.Builder{})
		ended <- err
	}()
	var objects []string
	for objects == nil && len(ended) == 0 {
		time.Sleep(10 * time.Millisecond)
		objects, _ = filepath.Glob(filepath.Join(os.Getenv(cache.Variable), "vms/*/build/host/mrbc/src/*.o"))
	}
	cancel()
	if err := <-ended; !errors.Is(err, context.Canceled) {
		w.Fatalf("the interrupted build gave %v", err)
	}
	if err := os.WriteFile(objects[0], []byte("half an object"), 0o666); err != nil {
		w.Fatal(err)
	}
}

// One test, since its steps share a VM that takes a while to build.
func TestTheLifeOfAVM(t *testing.T) {
	w := newWorkshop(t)
	w.interrupt()

	var group sync.WaitGroup
	var outputs, messages [2]string
	for i := range outputs {
		group.Go(func() { outputs[i], messages[i] = w.run() })
	}
	group.Wait()
	if outputs != [2]string{"42.", "42."} || strings.Count(messages[0]+messages[1], "building the VM") != 1 {
		t.Fatalf("two builds at once printed %q and said %q", outputs, messages)
	}
	w.expect("no change", "42.", "")

	records, _ := filepath.Glob(filepath.Join(os.Getenv(cache.Variable), "vms/*/build/record.json"))
	text, _ := os.ReadFile(records[0])
	if err := os.WriteFile(records[0], bytes.Replace(text, []byte(`"plugin":"`), []byte(`"plugin":"older`), 1), 0o666); err != nil {
		t.Fatal(err)
	}
	w.expect("built by another version of mrbaot", "42.", "")

	w.edit("native/lib/first.rb", "a_new_symbol = 100\nRESULT = answer + STEP + a_new_symbol\n")
	w.edit("helper/mrblib/a/c.rb", "HELPED = 3\n")
	w.expect("edited and added Ruby", "143.", "")

	w.edit("native/src/native.c", answerInC+"not C\n")
	_, err := w.vm(t.Context(), &strings.Builder{})
	if problem, ok := errors.AsType[*diag.Error](err); !ok || filepath.Base(problem.At.File) != "native.c" || problem.At.Line != 11 {
		t.Fatalf("broken C gave %v", err)
	}
	w.edit("native/src/native.c", answerInC)
	w.edit("native/include/answer.h", "#define ANSWER 50\n")
	w.expect("mended C, edited header", "153.", "updating the VM")

	w.edit("native/src/answer.h", "#define ANSWER 60\n")
	w.expect("a new header that shadows another", "163.", "updating the VM")

	w.edit("table/size.txt", "1000\n")
	w.edit("main.rb", "show RESULT + SIZE\n")
	w.expect("a new input of generated Ruby", "1163.", "updating the VM")
}

// The gem has no C, so only rake's description is at stake.
func TestWhatAGemReadsIsWatched(t *testing.T) {
	dir := testvm.WriteFiles(t, map[string]string{
		"mrbgem.rake": `MRuby::Gem::Specification.new("listed") do |spec|
  spec.license = spec.author = "test"
  spec.rbfiles = File.readlines("#{dir}/list.txt", chomp: true).map { |name| "#{dir}/#{name}" }
  spec.rbfiles += FileList["#{dir}/lib/**/*.rb"].to_a
  spec.rbfiles << "#{dir}/local.rb" if File.exist?("#{dir}/local.rb")
end`,
		"list.txt": "", "a.rb": "",
	})
	w := workshop{T: t, dir: dir}
	for count, change := range [][2]string{{"notes.txt", ""}, {"list.txt", "a.rb\n"}, {"lib/new/b.rb", ""}, {"lib/new/deep/c.rb", ""}, {"local.rb", ""}} {
		w.edit(change[0], change[1])
		if got := testvm.Default.VM(t, dir).Gem.RubyFiles; len(got) != count {
			t.Fatalf("after writing %s, the gem has %q", change[0], got)
		}
	}
}

func TestAFileThatRefusesTheHooksIsBuiltWithoutThem(t *testing.T) {
	var messages strings.Builder
	tree, err := target.Open(t.Context(), target.Options{Messages: &messages})
	if err != nil {
		t.Fatal(err)
	}
	vm, err := tree.VM(t.Context(), nil, false)
	if err != nil {
		t.Fatal(err)
	}
	objects, err := vm.RuntimeObjects(t.Context(), fstest.MapFS{"mrbaot_watch.h": {}, "mrbaot_hooks.h": {Data: []byte("#ifdef MRBAOT_HOOK_CONSTANTS\n#error no\n#endif\n")}})
	if err != nil || len(objects) != len(vm.Hooks)-1 || !strings.Contains(messages.String(), "variable.c does not compile with the redefinition hooks") {
		t.Errorf("got %v and %v, and said %q", objects, err, &messages)
	}
}

func TestAGemTakesThePlaceOfItsNamesakeAmongTheDefaultGems(t *testing.T) {
	const name = "mruby-enumerator" // which other default gems depend on
	tree, err := target.Open(t.Context(), target.Options{Tree: testvm.Default.VM(t, "").Root})
	if err != nil {
		t.Fatal(err)
	}
	g, err := gem.Open(testvm.WriteFiles(t, map[string]string{
		"mrbgem.rake": `MRuby::Gem::Specification.new("` + name + `") { |spec| spec.license = spec.author = "test" }`,
	}))
	if err != nil {
		t.Fatal(err)
	}
	_, configured, _, err := target.DescribeWith(tree, t.Context(), []*gem.Gem{g}, false)
	if err != nil {
		t.Fatal(err)
	}
	if got := configured.Library(name).Dir; got != g.Dir {
		t.Errorf("the build has the gem in %s", got)
	}
}
