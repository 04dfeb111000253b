package reports_test

import (
	"fmt"
	"log"
	"time"

	"github.com/arena/arena/reports"
)

func Example() {
	report, err := reports.ReadFile("testdata/format1.json")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Verdict, "with", report.Bots.Joined, "bots")

	comparison, err := reports.Compare(report, report, reports.Thresholds{Percent: 25, Absolute: 2 * time.Millisecond})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(comparison.Regressions), "regressions")
	// Output:
	// PASS with 20 bots
	// 0 regressions
}
