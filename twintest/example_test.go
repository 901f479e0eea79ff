package twintest_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/mrbaot/mrbaot/twintest"
)

func ExampleRun() {
	report, err := twintest.Run(context.Background(), []string{"../examples/route_planner"}, twintest.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Gems[0].Name, report.Passed)
	// Output: route_planner true
}

// In a magefile of your own, a target like this one keeps a release from going out with a difference.
func Example_magefile() {
	Twin := func(ctx context.Context) error {
		report, err := twintest.Run(ctx, []string{"../examples/route_*"}, twintest.Options{Script: "main.rb"})
		if err == nil && !report.Passed {
			err = errors.New(report.String())
		}
		return err
	}
	fmt.Println(Twin(context.Background()))
	// Output: <nil>
}

func ExampleBench() {
	const gem = "../examples/route_planner"
	comparison, err := twintest.Bench(context.Background(), gem, gem+"/main.rb", twintest.BenchOptions{Paddings: 1, NoInstructions: true})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(comparison.Gem, comparison.Variant)
	// Output: route_planner aot
}
