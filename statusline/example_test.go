package statusline_test

import (
	"fmt"
	"log"
	"time"

	"github.com/glidepath/glidepath/statusline"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
	"github.com/glidepath/glidepath/usage/theme"
)

// This draws the user's own budget, with their own settings.
func Example() {
	snap, err := usage.Current()
	if err != nil {
		log.Fatal(err)
	}
	cfg := config.Current()
	fmt.Print(statusline.Draw(statusline.View{Snapshot: snap}, cfg, cfg.Style(true), 80))
}

func snapshot() usage.Snapshot {
	now := time.Date(2026, 12, 25, 12, 20, 0, 0, time.UTC)
	return usage.NewSnapshot(config.Config{}, now, usage.Reading{Key: usage.FiveHour, Used: 43, ResetsAt: now.Add(2 * time.Hour), At: now})
}

func ExampleDraw() {
	view := statusline.View{Snapshot: snapshot(), Model: "Opus 5.6", Dir: "/home/dev/api"}
	fmt.Print(statusline.Draw(view, config.Config{}, theme.Look{}, 80))
	// Output:
	// Opus 5.6 · api · GREEN
	// 5h   ████████▋··········· 43%
	// time ████████████········ 60%, 2h00m left
}

func ExampleRow() {
	view := statusline.View{Snapshot: snapshot()}
	fmt.Print(statusline.Row(view, []string{"zone", "reset"}, config.Config{}, theme.Look{}, 0))
	// Output: GREEN · 5h resets 14:20
}
