package oracle_test

import (
	"context"
	"fmt"
	"log"

	"github.com/mrbaot/mrbaot/gems"
	"github.com/mrbaot/mrbaot/oracle"
)

func ExampleInfer() {
	gem, err := gems.Load(context.Background(), "../aotgen/testdata/scanner.rb", gems.VM{})
	if err != nil {
		log.Fatal(err)
	}
	table, err := oracle.Infer(gem.Program, gem.Library, gem.Inputs)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(table.RBS())
	// Output:
	// class Scanner
	//   @at: Integer
	//   @text: String
	//   def initialize: (String text) -> void
	//   def word: () -> String
	// end
}
