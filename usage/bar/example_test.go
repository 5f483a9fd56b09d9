package bar_test

import (
	"fmt"

	"github.com/glidepath/glidepath/usage/bar"
	"github.com/glidepath/glidepath/usage/pace"
	"github.com/glidepath/glidepath/usage/theme"
)

// The figures of a pair are those of a usage.Limit.
func ExamplePair() {
	pair := bar.Pair{Used: 43, Elapsed: 60, Zone: pace.Green}
	var plain theme.Look
	fmt.Println(pair.Budget(20, plain))
	fmt.Println(pair.Time(20, plain))
	fmt.Println(pair.Folded(20, plain))
	// Output:
	// ████████▋···········
	// ████████████········
	// ████████▙▄▄▄········
}

func ExampleThin() {
	fmt.Println(bar.Thin(30, 10, theme.Time, theme.Look{ASCII: true}))
	// Output: ===-------
}
