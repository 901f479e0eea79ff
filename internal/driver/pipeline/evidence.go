package pipeline

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/goccy/go-json"

	"github.com/mrbaot/mrbaot/guards"
	"github.com/mrbaot/mrbaot/internal/base/cache"
	"github.com/mrbaot/mrbaot/internal/driver/conformance"
	"github.com/mrbaot/mrbaot/internal/driver/target"
)

// kindEvidence is the kind of cache entry for what is known of a VM. These are small and slow to get again, so they are not trimmed.
const kindEvidence = "evidence"

// hostFinder gives the options of a VM that this computer can run, and that does what a build's VM does.
type hostFinder func(ctx context.Context, isMentioned func(macro string) bool) (target.Options, error)

// describeVM gathers the evidence about a build's VM: from the known trees, from the cache, or by a conformance run.
func describeVM(ctx context.Context, build *target.Build, fingerprint cache.Key, findHost hostFinder, messages io.Writer) (guards.VM, error) {
	vm, err := describeSources(ctx, build, fingerprint)
	if err != nil {
		return vm, err
	}
	if !vm.KnownFrames {
		vm.Off = []guards.Breach{{Rule: guards.Protocol, Why: "its mrb_callinfo lacks fields that native code writes"}}
		return vm, nil
	}
	if known, isKnown := conformance.Known(fingerprint); isKnown && !vm.LooseFloats {
		vm.Findings = known.Findings
		return vm, nil
	}
	vm.Findings, err = cachedFindings(ctx, build, findHost, messages)
	if err != nil && ctx.Err() == nil {
		// The gems still build, and the next build tries again.
		vm.Off, err = []guards.Breach{{Rule: guards.Protocol, Why: "the conformance run could not be made: " + err.Error()}}, nil
	}
	return vm, err
}

func fingerprintOf(build *target.Build) (cache.Key, error) {
	sources, err := conformance.ReadSources(build.Root, build.SourceRoot)
	return sources.Fingerprint(), err
}

// cachedFingerprint spares each command the reading of a tree's sources: the VM's ID already changes with those that it was built from.
func cachedFingerprint(ctx context.Context, vm *target.VM) (cache.Key, error) {
	// A later mrbaot may take fingerprints in another way, and then has others on record.
	key := vm.ID.With("fingerprint", fmt.Sprint(conformance.KnownTrees()))
	return remembered(ctx, key, func() (cache.Key, error) { return fingerprintOf(&vm.Build) })
}

// describeSources gives all of a VM's description but its findings.
func describeSources(ctx context.Context, build *target.Build, fingerprint cache.Key) (guards.VM, error) {
	vm, err := guards.Describe(build.SourceRoot, build.Defines())
	if err != nil {
		return vm, err
	}
	key := fingerprint.With(build.VMCC...).With(build.Macros...)
	vm.Layout, err = guards.ReadLayout(func(q guards.Question) (bool, error) {
		return remembered(ctx, key.With(q.Text), func() (bool, error) { return build.Accepts(ctx, q.Text, q.Preprocess) })
	})
	return vm, err
}

func cachedFindings(ctx context.Context, build *target.Build, findHost hostFinder, messages io.Writer) (guards.Findings, error) {
	sources, err := conformance.ReadSources(build.Root, build.SourceRoot)
	if err != nil {
		return guards.Findings{}, err
	}
	host, err := findHost(ctx, sources.Mentions)
	if err != nil {
		return guards.Findings{}, err
	}
	host.Messages = messages
	tree, err := target.Open(ctx, host)
	if err != nil {
		return guards.Findings{}, err
	}
	settings, err := tree.Key()
	if err != nil {
		return guards.Findings{}, err
	}
	key, err := compilerKey()
	if err != nil {
		return guards.Findings{}, err
	}
	return remembered(ctx, key.With(string(sources.Fingerprint()), string(settings)), func() (guards.Findings, error) {
		tree.Sayf("this VM, from %s, is not a known one, so its rules are being checked; this is done once", tree.Root)
		// The run's own C is large and runs once.
		host.CFlags = []string{"-O0", "-w"}
		examined, err := Examine(ctx, host, nil)
		return examined.Findings, err
	})
}

// remembered keeps what find gives in the user's cache.
func remembered[T bool | cache.Key | guards.Findings](ctx context.Context, key cache.Key, find func() (T, error)) (found T, err error) {
	const name = "evidence.json"
	store, err := cache.User()
	if err != nil {
		return found, err
	}
	dir, err := store.Entry(ctx, kindEvidence, key, func(dir string) error {
		evidence, err := find()
		if err != nil {
			return err
		}
		text, err := JSON(evidence)
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(dir, name), text, 0o666)
	})
	if err != nil {
		return found, err
	}
	text, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		return found, err
	}
	err = json.Unmarshal(text, &found)
	return found, err
}

// Warning names the rules that are off on this VM. It is empty if there are none.
func (c *Compiler) Warning() string {
	if why := c.VM.Unrecognised(); why != "" {
		return fmt.Sprintf("gems are built as bytecode, because the rule for %s is off on this VM: %s", guards.Protocol, why)
	}
	if len(c.VM.Off) == 0 {
		return ""
	}
	lines := []string{"native code leaves these rules to the VM, which does not follow them; results are the same, but slower:"}
	for _, breach := range c.VM.Off {
		lines = append(lines, fmt.Sprintf("  %s is off: %s", breach.Rule, breach.Why))
	}
	return strings.Join(lines, "\n")
}
