package aotgen_test

import (
	"context"
	"fmt"
	"log"

	"github.com/mrbaot/mrbaot/aotgen"
	"github.com/mrbaot/mrbaot/gems"
	"github.com/mrbaot/mrbaot/oracle"
)

func ExampleGenerate() {
	gem, err := gems.Load(context.Background(), "testdata/checksum.rb", gems.VM{})
	if err != nil {
		log.Fatal(err)
	}
	if gem.Types, err = oracle.Infer(gem.Program, gem.Library, gem.Inputs); err != nil {
		log.Fatal(err)
	}
	output, err := aotgen.Generate(gem.Options)
	if err != nil {
		log.Fatal(err)
	}
	for _, m := range output.Manifest.Methods {
		fmt.Println(m.Name, m.Status, m.C)
	}
	// Output: Checksum.of native [rb_Checksum_s_of rb_Checksum_s_of_start]
}
