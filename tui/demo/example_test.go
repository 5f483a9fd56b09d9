package demo_test

import (
	"fmt"
	"time"

	"github.com/glidepath/glidepath/tui/demo"
)

func ExampleNew() {
	snap := demo.New(time.Date(2026, 12, 25, 12, 0, 0, 0, time.UTC)).Live("home").Snapshot
	fmt.Println(snap.Zone(), "and", snap.Waiting.Sentence(snap.Now))
	// Output: red and 3 agents wait until 13:10
}
