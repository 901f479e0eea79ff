package firmware

import (
	"context"
	"fmt"
	"os"

	"github.com/mrbaot/mrbaot/internal/base/diag"
	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
	"github.com/mrbaot/mrbaot/internal/driver/target"
)

// hookAllowance covers what the redefinition hooks add to the VM's own files, and any
// arithmetic routines that only native code needs. Neither is among the objects that are measured.
const hookAllowance Size = 3 << 10

// PlanBudget serves conf.aot flash_budget:. It takes the Rake plugin's description of a build, the
// gems that it compiles, and its objects of the runtime. The user's own firmware does the
// linking, so this measures objects.
func PlanBudget(ctx context.Context, description string, gems, runtime []string) (Omissions, error) {
	compiler, err := pipeline.ForDescription(ctx, description, os.Stderr)
	if err != nil {
		return nil, err
	}
	settings := compiler.Build.Options
	budget, err := configuredBudget(settings)
	if err != nil {
		return nil, err
	}
	counts, err := readCounts(settings.Stats)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "mrbaot")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)

	try := func(omissions Omissions) (outcome, error) {
		manifests, objects, err := compiler.Objects(ctx, gems, omissions, dir)
		if err != nil {
			return outcome{}, err
		}
		flash, err := ObjectFlash(objects, runtime)
		return outcome{flash.Total() + hookAllowance, manifests}, err
	}
	whole, err := try(nil)
	if err != nil {
		return nil, err
	}
	reportUncounted(os.Stderr, counts, whole.manifests)
	return fit(budget, whole, counts, try)
}

func configuredBudget(settings target.AOTOptions) (Size, error) {
	budget, err := ParseSize(settings.FlashBudget)
	if err != nil {
		return 0, &diag.Error{
			ID: "bad_flash_budget", At: settings.At,
			Cause: fmt.Sprintf("flash_budget: %q is not a size", settings.FlashBudget), Fix: err.Error(),
		}
	}
	return budget, nil
}
