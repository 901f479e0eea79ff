package twintest

import (
	"context"
	"slices"
	"strings"
	"time"
)

// bisectionsPerGem bounds the time that a badly broken gem takes. Each costs a dozen builds.
const bisectionsPerGem = 3

// recurrences is how often in a row a problem has to show again before it is bisected.
const recurrences = 2

// bisectSome looks for the culprit of the first problem of the first few suites that have one.
func (t *gemTest) bisectSome(ctx context.Context, runs []*suiteTest) error {
	left := bisectionsPerGem
	for _, run := range runs {
		i := slices.IndexFunc(run.problems, func(p Problem) bool { return t.buildOf(p) != nil })
		if i < 0 || left == 0 || t.NoBisect {
			continue
		}
		left--
		t.session.Tree.Sayf("%s: looking for the method behind the %s", run.suite.name, run.problems[i].Kind)
		if err := run.bisect(ctx, &run.problems[i]); err != nil {
			return err
		}
	}
	return nil
}

// buildOf gives the build that has a problem, or nil if excluding methods can tell nothing about it.
func (t *gemTest) buildOf(p Problem) *build {
	switch {
	case strings.HasPrefix(p.Forced, "site:"): // excluding a method renumbers the sites
		return nil
	case p.Forced != "":
		return t.forced
	case p.Variant == t.aot.name():
		return t.aot
	case p.Variant == t.widened.name():
		return t.widened
	case p.Variant == shippedName:
		return t.shipped
	}
	return nil
}

// bisect finds the shortest run of methods, from the first, whose exclusion removes the problem.
// The last of those is to blame.
func (t *suiteTest) bisect(ctx context.Context, problem *Problem) error {
	faulty := t.buildOf(*problem)
	methods := faulty.nativeMethods()
	remains := func(excluded []method) (bool, error) { return t.remains(ctx, faulty, excluded, *problem) }
	// A search for what comes and goes would blame whichever method it ended on.
	for range recurrences {
		if still, err := remains(nil); err != nil || !still {
			problem.Detail += "\nIt does not happen in every run, so no method is blamed."
			return err
		}
	}
	if still, err := remains(methods); err != nil || still {
		problem.Detail += "\nIt remains with every method excluded."
		return err
	}
	tooFew, enough := 0, len(methods)
	for enough-tooFew > 1 {
		middle := (tooFew + enough) / 2
		still, err := remains(methods[:middle])
		if err != nil {
			return err
		}
		if still {
			tooFew = middle
		} else {
			enough = middle
		}
	}
	if enough == 0 {
		return nil
	}
	culprit := methods[enough-1]
	problem.Culprit = culprit.name
	still, err := remains([]method{culprit})
	if still {
		problem.Detail += "\nExcluding " + culprit.name + " alone is not enough: a method before it shows the problem too."
	}
	return err
}

func (t *suiteTest) remains(ctx context.Context, faulty *build, excluded []method, problem Problem) (bool, error) {
	options := faulty.options
	options.ExcludeIn = map[string][]string{}
	for _, m := range excluded {
		options.ExcludeIn[m.gem] = append(options.ExcludeIn[m.gem], m.name)
	}
	candidate, err := t.make(ctx, options)
	if err != nil {
		return false, err
	}
	// Bytecode shows how long a sound run takes, so a hang need not cost the whole timeout each time.
	got, err := t.observe(ctx, candidate, problem.Forced, min(t.Timeout, 10*t.reference.elapsed+5*time.Second))
	if err != nil {
		return false, err
	}
	return slices.ContainsFunc(compare(t.reference, got, candidate.name(), t.unstable), func(p Problem) bool {
		return p.Test == problem.Test
	}), nil
}
