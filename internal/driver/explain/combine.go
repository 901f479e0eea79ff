package explain

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/mrbaot/mrbaot/internal/driver/pipeline"
)

// Combine makes one Report of those on the libraries of a program. Its files are named with their directories.
func Combine(reports []*Report) *Report {
	if len(reports) == 1 {
		return reports[0]
	}
	c := combination{reports: reports}
	var names []string
	for _, r := range reports {
		names = append(names, r.in.Manifest.Gem)
	}
	c.all.Manifest.Gem = strings.Join(names, ", ")
	c.all.Manifest.Variant = reports[len(reports)-1].in.Manifest.Variant
	c.all.Profile, c.all.Program = reports[0].in.Profile, reports[0].in.Program
	for _, r := range reports {
		c.add(r.in)
		if r.in.Stats != nil {
			c.addCounts(r.in)
		}
	}
	return New(c.all)
}

type combination struct {
	reports []*Report
	all     Input
}

func (c *combination) add(in Input) {
	c.all.C = append(c.all.C, in.C...)
	c.all.Edited = append(c.all.Edited, in.Edited...)
	for _, source := range in.Sources {
		source.Name = c.path(in, source.Name)
		c.all.Sources = append(c.all.Sources, source)
	}
	for _, claim := range in.Claims {
		claim.File = c.path(in, claim.File)
		c.all.Claims = append(c.all.Claims, claim)
	}
	for _, m := range in.Manifest.Methods {
		m.File, m.Notes = c.path(in, m.File), slices.Clone(m.Notes)
		for i := range m.Notes {
			m.Notes[i].File = c.path(in, m.Notes[i].File)
		}
		c.all.Manifest.Methods = append(c.all.Manifest.Methods, m)
	}
}

func (c *combination) addCounts(in Input) {
	if c.all.Stats == nil {
		c.all.Stats = &pipeline.Stats{Unmet: in.Stats.Unmet}
	}
	for _, m := range in.Stats.Methods {
		if m.Gem == in.Manifest.Gem {
			m.Gem = c.all.Manifest.Gem
			c.all.Stats.Add(pipeline.Stats{Methods: []pipeline.MethodStats{m}})
		}
	}
	for _, exit := range in.Stats.Exits {
		if exit.Gem == in.Manifest.Gem {
			exit.Gem, exit.File = c.all.Manifest.Gem, c.path(in, exit.File)
			c.all.Stats.Exits = append(c.all.Stats.Exits, exit)
		}
	}
}

// path finds the library of a file that one library's report names. That is its own, unless the code was inlined.
func (c *combination) path(own Input, file string) string {
	if own.hasSource(file) {
		return filepath.ToSlash(place(own.Dir, file, 0).File)
	}
	for _, r := range c.reports {
		if r.in.hasSource(file) {
			return c.path(r.in, file)
		}
	}
	return file
}

func (in Input) hasSource(name string) bool {
	for _, source := range in.Sources {
		if source.Name == name {
			return true
		}
	}
	return false
}
