package twintest

import (
	"path/filepath"
	"testing"

	"github.com/mrbaot/mrbaot/internal/driver/testvm"
)

func on(tree testvm.Tree) Build { return Build{Tree: tree.Dir, Config: tree.Config, Pedantic: true} }

func runOne(t *testing.T, path string, options Options) GemReport {
	t.Helper()
	var gems []string
	if path != "" {
		gems = []string{path}
	}
	report, err := Run(t.Context(), gems, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Log(report)
	if report.Passed != report.Gems[0].Passed {
		t.Error("the report and its only gem disagree")
	}
	return report.Gems[0]
}

func TestCases(t *testing.T) {
	cases, _ := filepath.Glob(testvm.Testdata("cases", "*"))
	if len(cases) < 14 {
		t.Fatalf("found %d cases", len(cases))
	}
	testvm.Each(t, func(t *testing.T, tree testvm.Tree) {
		hasFibers := tree.VM(t, "").Library("mruby-fiber") != nil
		for _, dir := range cases {
			if filepath.Base(dir) == "fibers" && !hasFibers {
				continue
			}
			t.Run(filepath.Base(dir), func(t *testing.T) {
				t.Parallel()
				options := Options{Build: on(tree), Script: "main.rb"}
				options.PlainScript = true // it tests calls from bytecode; the matrix also compiles it
				result := runOne(t, dir, options)
				if !result.Passed {
					t.Fatal("the variants differ")
				}
				for _, coverage := range result.Coverage {
					if coverage.Completed == 0 {
						t.Errorf("in %s, no method ran natively to its end", coverage.Variant)
					}
				}
			})
		}
	})
}

func TestTheExampleAgreesUnderForcedExits(t *testing.T) {
	example := testvm.Testdata("..", "examples", "route_planner")
	result := runOne(t, example, Options{Build: on(testvm.Default), ForceExits: 40})
	if !result.Passed || len(result.Suites[0].Tests) != 5 {
		t.Fatal("want five tests and no problem")
	}
	for _, test := range result.Suites[0].Tests {
		if test.Outcome != Pass {
			t.Errorf("%s: %s\n%s", test.Name, test.Outcome, test.Output)
		}
	}
}

func TestARegionThatExitsAtItsStartGoesOnInTheVM(t *testing.T) {
	dir := testvm.WriteFiles(t, map[string]string{"main.rb": `
sum = 0
3.times { |n| Object.define_method(:"late#{n}") { |x| x + n + sum } }
20.times { |n| sum += late0(n) + late2(n) }
p sum
`})
	result := runOne(t, filepath.Join(dir, "main.rb"), Options{Build: on(testvm.Default), ForceExits: 4, NoBisect: true})
	if !result.Passed {
		t.Fatal("the variants differ, or none ran natively")
	}
}
