package target

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/internal/base/ctext"
	"github.com/mrbaot/mrbaot/internal/front/gem"
)

// nativeEntry is the name of a library's generated Entry in a program that mrbaot links.
func nativeEntry(g *gem.Gem) string { return "mrbaot_" + g.Identifier() + "_init" }

// compileTable compiles what launcher/launcher.h declares.
func (vm *VM) compileTable(ctx context.Context, p Program, launcherDir string) (string, error) {
	var c, rows bytes.Buffer
	c.WriteString("#include \"launcher.h\"\n\n")
	for _, g := range vm.Libraries {
		if g.Name == gem.CoreName || (!vm.inArchive[g.Name] && !vm.added[g.Name]) {
			continue
		}
		if err := vm.writeLoader(ctx, &c, g); err != nil {
			return "", err
		}
		feature, load, unload := "NULL", Loader(g), "NULL"
		if vm.added[g.Name] {
			feature = ctext.Quote(cmp.Or(g.Feature, g.Name))
		}
		if _, compiled := p.Native[g.Name]; compiled {
			load = declareStep(&c, nativeEntry(g))
		}
		if vm.inArchive[g.Name] {
			unload = declareStep(&c, strings.TrimSuffix(Entry(g), "_init")+"_final")
		}
		fmt.Fprintf(&rows, "  {%s, %s, %s, %s},\n", ctext.Quote(g.Name), feature, load, unload)
	}
	fmt.Fprintf(&c, "const struct launcher_gem launcher_gems[] = {\n%s  {NULL, NULL, NULL, NULL}\n};\n", &rows)

	script := "NULL, NULL, 0"
	if p.Script != nil {
		if err := writeBytes(&c, "script", p.Script.Bytecode); err != nil {
			return "", err
		}
		script = ctext.Quote(p.Script.Name) + ", script, sizeof script"
	}
	prepare := "NULL"
	if main := vm.Main(); main != nil && p.Native[main.Name] != nil {
		prepare = Entry(main)
		fmt.Fprintf(&c, "launcher_preparation %s;\n", prepare)
	}
	fmt.Fprintf(&c, "launcher_preparation *const launcher_prepare_script = %s;\n", prepare)
	before, after := declareStep(&c, p.Before), declareStep(&c, p.After)
	fmt.Fprintf(&c, "const struct launcher_script launcher_script = {%s};\n", script)
	fmt.Fprintf(&c, "launcher_step *const launcher_before_script = %s;\nlauncher_step *const launcher_after_script = %s;\n", before, after)

	source, err := vm.Scratch.File(ctx, kindSource, "table.c", c.Bytes())
	if err != nil {
		return "", err
	}
	return vm.compile(ctx, vm.Scratch, slices.Concat(vm.CC, []string{"-I" + launcherDir}), source)
}

// writeLoader defines Loader(g): whatever libmruby has of the gem, and then the Ruby that it lacks.
func (vm *VM) writeLoader(ctx context.Context, c *bytes.Buffer, g *gem.Gem) error {
	var body string
	if vm.inArchive[g.Name] {
		body = declareStep(c, Entry(g)) + "(mrb);"
	}
	if vm.added[g.Name] && len(g.RubyFiles) > 0 {
		bytecode, err := vm.Bytecode(ctx, vm.StoreFor(g), g.RubyFiles...)
		if err != nil {
			return err
		}
		name := "bytecode_" + g.Identifier()
		if err := writeBytes(c, name, bytecode); err != nil {
			return err
		}
		body += fmt.Sprintf("launcher_load_bytecode(mrb, %s, sizeof %s);", name, name)
	}
	fmt.Fprintf(c, "void %s(struct mrb_state *mrb) { %s }\n", declareStep(c, Loader(g)), cmp.Or(body, "(void)mrb;"))
	return nil
}

func declareStep(c *bytes.Buffer, name string) string {
	if name == "" {
		return "NULL"
	}
	fmt.Fprintf(c, "launcher_step %s;\n", name)
	return name
}

func writeBytes(c *bytes.Buffer, name, path string) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	// mruby uses catch tables and line tables in place.
	fmt.Fprintf(c, "static const unsigned char %s[] __attribute__((aligned(8))) = {\n", name)
	c.WriteString(ctext.Bytes(content) + "};\n")
	return nil
}
