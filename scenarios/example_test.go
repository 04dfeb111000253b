package scenarios_test

import (
	"fmt"
	"log"

	"github.com/arena/arena/scenarios"
)

// A built-in scenario, scaled to a larger server.
func Example() {
	spike, err := scenarios.Load("spike")
	if err != nil {
		log.Fatal(err)
	}
	larger := spike.WithPeak(2000)
	fmt.Println(larger.Groups[0].Count, "bots become", larger.Peak())
	// Output: 200 bots become 2000
}

func ExampleScenario_Validate() {
	scenario := scenarios.Scenario{Groups: []scenarios.Group{{Count: 20, Behavior: "chase"}}}
	fmt.Println(scenario.Validate())
	// Output: there is no behavior "chase": did you mean "chaser"?
}
