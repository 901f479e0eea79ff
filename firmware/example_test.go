package firmware_test

import (
	"context"
	"fmt"
	"log"

	"github.com/mrbaot/mrbaot/firmware"
)

// Building needs arm-none-eabi-gcc, and measuring the heap needs qemu-system-arm.
func ExampleBuild() {
	budget, flash := firmware.Size(32<<10), firmware.Size(1<<20)
	image, err := firmware.Build(context.Background(), firmware.Options{
		Gems:        []string{"testdata/counter"},
		Main:        "testdata/main.rb",
		Board:       "pico2_w",
		FlashBudget: &budget,
	})
	if err != nil {
		log.Fatal(err)
	}
	// image.Write(dir) would save firmware.elf, firmware.uf2 and the report.
	fmt.Println("within the budget:", image.Report.Flash.Added <= budget)
	fmt.Println("over the limits:", image.Report.Check(firmware.Limits{Flash: &flash}))
	// Output:
	// within the budget: true
	// over the limits: <nil>
}
