package firmware

// R2P2 is PicoRuby's own firmware. Its build writes into the tree and reads a config of a fixed name there, so it runs
// in a copy, in which that config loads the real one and adds the plugin, the gems and the app.

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/base/cache"
	"github.com/mrbaot/mrbaot/internal/base/diag"
	"github.com/mrbaot/mrbaot/internal/driver/target"
	"github.com/mrbaot/mrbaot/internal/front/gem"
)

// Places in a PicoRuby tree.
const (
	r2p2Gem = "mrbgems/picoruby-r2p2"
	r2p2SDK = r2p2Gem + "/lib/pico-sdk"
)

// linkedSDKParts are the libraries of the SDK that the tree's gems have symbolic links to. The build patches lwIP.
var linkedSDKParts = []string{"lib/lwip", "lib/mbedtls"}

const kindR2P2 = "r2p2"

var (
	//go:embed r2p2_config.rb.tmpl
	r2p2ConfigText string
	r2p2Config     = template.Must(template.New("config").Funcs(template.FuncMap{"ruby": target.RubyString}).Parse(r2p2ConfigText))
)

// r2p2Build is one run of a tree's R2P2 build.
type r2p2Build struct {
	Options
	board Board
	tree  *target.Tree
	sdk   string
	root  string // of the copy
}

// BuildR2P2 makes the R2P2 image of the PicoRuby tree that options name. Main may be empty. The build calls the mrbaot
// command at executable. The figures for bytecode are the image's, less the objects that compiling adds.
func BuildR2P2(ctx context.Context, options Options, executable string) (*Image, error) {
	b, err := openR2P2(ctx, options)
	if err != nil {
		return nil, err
	}
	config, err := b.configText(ctx, executable)
	if err != nil {
		return nil, err
	}
	unlock, err := cache.Lock(ctx, b.root, func() { b.tree.Sayf("waiting for another R2P2 build of %s", b.tree.Root) })
	if err != nil {
		return nil, err
	}
	defer unlock()
	if err := b.copySources(); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(b.inCopy(b.configName())), 0o777); err != nil {
		return nil, err
	}
	if err := cache.UpdateFile(b.inCopy(b.configName()), config); err != nil {
		return nil, err
	}
	if err := b.rake(ctx); err != nil {
		return nil, err
	}
	return b.image()
}

func openR2P2(ctx context.Context, options Options) (*r2p2Build, error) {
	board, err := LookupBoard(cmp.Or(options.Board, options.Target))
	if err != nil {
		return nil, err
	}
	const nameATree = "name a PicoRuby source tree with --mruby DIR"
	if cmp.Or(options.Tree, os.Getenv(target.TreeVariable)) == "" {
		return nil, &diag.Error{ID: "no_r2p2", Cause: "R2P2 is built from a PicoRuby tree, and none is named", Fix: nameATree}
	}
	b := &r2p2Build{Options: options, board: board}
	if b.tree, err = target.Open(ctx, options.Build); err != nil {
		return nil, err
	}
	own := filepath.Join(b.tree.Root, b.configName())
	if _, err := os.Stat(own); err != nil {
		return nil, &diag.Error{ID: "no_r2p2", At: diag.Position{File: b.tree.Root}, Cause: "this tree has no " + b.configName(), Fix: nameATree}
	}
	if options.Config == "" {
		b.tree.Config = own
	}
	store, err := cache.User()
	if err != nil {
		return nil, err
	}
	b.root = store.Path(kindR2P2, cache.KeyOf(b.tree.Root, b.tree.Config))
	if b.sdk, err = findSDK(b.tree.Root); err != nil {
		return nil, err
	}
	return b, findR2P2Tools()
}

func (b *r2p2Build) name() string       { return "r2p2-picoruby-" + b.board.Name }
func (b *r2p2Build) configName() string { return "build_config/" + b.name() + ".rb" }

func (b *r2p2Build) inCopy(names ...string) string {
	return filepath.Join(append([]string{b.root}, names...)...)
}

// copySources copies the tree and, so that its links lead somewhere and the SDK is not edited either, parts of the SDK.
func (b *r2p2Build) copySources() error {
	if err := mirror(b.tree.Root, b.root, "build", "bin", ".git", r2p2SDK, b.configName()); err != nil {
		return err
	}
	for _, part := range linkedSDKParts {
		original := filepath.Join(b.sdk, part)
		if _, err := os.Stat(original); err != nil {
			continue // if a gem needs it, the tree's build says how to get it
		}
		if err := mirror(original, b.inCopy(r2p2SDK, part), ".git"); err != nil {
			return err
		}
	}
	return nil
}

func findSDK(root string) (string, error) {
	sdk, err := filepath.Abs(cmp.Or(os.Getenv("PICO_SDK_PATH"), filepath.Join(root, r2p2SDK)))
	if entries, _ := os.ReadDir(sdk); len(entries) > 0 {
		return sdk, err
	}
	return "", &diag.Error{
		ID: "missing_sdk", At: diag.Position{File: sdk}, Cause: "the Pico SDK is not here",
		Fix: "run rake r2p2:setup in " + root + ", which checks it out, or set PICO_SDK_PATH",
	}
}

func findR2P2Tools() error {
	for _, tool := range []string{"rake", "cmake", "arm-none-eabi-gcc"} {
		if _, err := target.FindTool(tool); err != nil {
			return err
		}
	}
	isProvided := os.Getenv("PICOTOOL_FETCH_FROM_GIT_PATH") != "" || os.Getenv("picotool_DIR") != ""
	if _, err := exec.LookPath("picotool"); err == nil || isProvided {
		return nil
	}
	return &diag.Error{
		ID: "missing_tool", Cause: "picotool, which writes the UF2, is not on the PATH",
		Fix: "install it, or set PICOTOOL_FETCH_FROM_GIT_PATH to a directory in which the Pico SDK may fetch and build it",
	}
}

// configText gives the config that takes the place of the tree's own.
func (b *r2p2Build) configText(ctx context.Context, executable string) (text []byte, err error) {
	fields := struct {
		Plugin, Config, Build, App, Budget, Compact string
		Gems, Stats, Defines                        []string
	}{Config: b.tree.Config, Build: b.name(), Defines: b.Defines}
	if fields.Gems, err = b.gemDirs(); err != nil {
		return nil, err
	}
	if b.Main != "" {
		if err := gem.CheckScripts([]string{b.Main}); err != nil {
			return nil, err
		}
		fields.App = absolute(b.Main)
	}
	if _, err := readCounts(b.Stats); err != nil {
		return nil, err
	}
	for _, path := range b.Stats {
		fields.Stats = append(fields.Stats, absolute(path))
	}
	if b.FlashBudget != nil {
		fields.Budget = strconv.Itoa(int(*b.FlashBudget))
	}
	if b.Compact != nil {
		fields.Compact = strconv.FormatBool(*b.Compact)
	}
	if fields.Plugin, err = target.Plugin(ctx, executable, guards.Runtime()); err != nil {
		return nil, err
	}
	var filled bytes.Buffer
	err = r2p2Config.Execute(&filled, fields)
	return filled.Bytes(), err
}

func absolute(path string) string {
	whole, _ := filepath.Abs(path) // without a working directory, the build reports the path as it is
	return cmp.Or(whole, path)
}

// gemDirs gives the named gems. One of the tree's own is that of the copy, which the config may list too.
func (b *r2p2Build) gemDirs() (dirs []string, err error) {
	paths, err := gem.Expand(slices.Concat(b.Build.Gems, b.Gems))
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		g, err := gem.Open(path)
		if err != nil {
			return nil, err
		}
		if g.Spec == "" {
			return nil, &diag.Error{
				ID: "not_a_gem", At: diag.Position{File: path},
				Cause: "R2P2's build takes only gems that have an mrbgem.rake", Fix: "add one, or put this Ruby into the app",
			}
		}
		dir := g.Dir
		if inTree, err := filepath.Rel(b.tree.Root, dir); err == nil && filepath.IsLocal(inTree) {
			dir = b.inCopy(inTree)
		}
		dirs = append(dirs, dir)
	}
	return dirs, nil
}

func (b *r2p2Build) imageDir() string {
	return b.inCopy("build", "r2p2", "picoruby", b.board.Name, "prod")
}

// rake runs the tree's own task. An image's name has its date, so earlier ones go first.
func (b *r2p2Build) rake(ctx context.Context) error {
	for _, path := range slices.Concat(filesIn(b.imageDir(), ".elf"), filesIn(b.imageDir(), ".uf2")) {
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	logPath := b.root + ".log"
	log, err := os.Create(logPath)
	if err != nil {
		return err
	}
	defer log.Close()
	task := "r2p2:picoruby:" + b.board.Name + ":prod"
	b.tree.Sayf("running rake %s in a copy of %s; its output is in %s", task, b.tree.Root, logPath)

	// Only cmake gets several jobs. Some of the tree's gems generate files in an order that rake is not told of.
	process := exec.CommandContext(ctx, "rake", task)
	process.Dir, process.Stdout, process.Stderr = b.root, log, log
	process.Env = slices.DeleteFunc(os.Environ(), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return slices.Contains([]string{"MRUBY_BUILD_DIR", "INSTALL_DIR", "PICORB_DEBUG", "RAKEOPT"}, name)
	})
	process.Env = append(process.Env,
		"MRUBY_CONFIG="+b.inCopy(b.configName()), "PICORB_BOARD="+b.board.Name, "PICO_SDK_PATH="+b.sdk,
		"CMAKE_BUILD_PARALLEL_LEVEL="+strconv.Itoa(runtime.GOMAXPROCS(0)))
	if err := process.Run(); err != nil {
		output, _ := os.ReadFile(logPath)
		return cmp.Or(ctx.Err(), b.tree.RakeFailure(string(output), logPath, err))
	}
	return nil
}

// filesIn lists the files of a directory that have a suffix.
func filesIn(dir, suffix string) (paths []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), suffix) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

func (b *r2p2Build) image() (*Image, error) {
	elves, uf2s := filesIn(b.imageDir(), ".elf"), filesIn(b.imageDir(), ".uf2")
	if len(elves) != 1 || len(uf2s) != 1 {
		return nil, &diag.Error{
			ID: "build_failed", At: diag.Position{File: b.imageDir()},
			Cause: fmt.Sprintf("the build left %d ELF and %d UF2 files here, instead of one each", len(elves), len(uf2s)),
			Fix:   "see rake's output in " + b.root + ".log",
		}
	}
	linked, err := readProgram(elves[0], b.board)
	if err != nil {
		return nil, err
	}
	image := &Image{}
	if image.Report, err = b.report(linked); err != nil {
		return nil, err
	}
	if err := b.checkFileSystem(image.Report.Flash); err != nil {
		return nil, err
	}
	if image.ELF, err = os.ReadFile(elves[0]); err != nil {
		return nil, err
	}
	image.UF2, err = os.ReadFile(uf2s[0])
	return image, err
}
