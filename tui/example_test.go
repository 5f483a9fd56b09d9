package tui_test

import (
	"fmt"
	"log"
	"strings"
	"time"

	"github.com/glidepath/glidepath/tui"
	"github.com/glidepath/glidepath/tui/demo"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
	"github.com/glidepath/glidepath/usage/theme"
)

// This shows the demo in the terminal, in the user's own colours.
func ExampleRun() {
	env, err := usage.System()
	if err != nil {
		log.Fatal(err)
	}
	if err := tui.Run(env, demo.New(env.Now()), config.Load(env).Look(env, true)); err != nil {
		log.Fatal(err)
	}
}

func ExampleFrame() {
	source := demo.New(time.Date(2026, 12, 25, 12, 0, 0, 0, time.UTC))
	frame := tui.Frame(source, theme.Look{ASCII: true}, tui.SpendView, 32, 0)
	fmt.Println(strings.Split(frame, "\n\n")[1])
	// Output:
	// Projects ---------------- points
	// > api            =========  43.6
	//   web            ====       17.2
	//   docs           ==-        11.3
	//   infra          =-          4.9
	//   elsewhere      =           3.0
}

// fixed is a Source that knows one snapshot and nothing else.
type fixed usage.Snapshot

func (f fixed) Live(string) tui.Live           { return tui.Live{Snapshot: usage.Snapshot(f)} }
func (fixed) History(tui.Live) tui.History     { return tui.History{} }
func (fixed) Spend(tui.Live) tui.Spend         { return tui.Spend{} }
func (fixed) Allow(tui.Live) (string, error)   { return "there is no gate here", nil }
func (fixed) Refresh(tui.Live) (string, error) { return "there is nothing to poll", nil }

// A Source of your own needs only a snapshot. usage.Current returns the user's real one.
func ExampleSource() {
	now := time.Date(2026, 12, 25, 12, 0, 0, 0, time.UTC)
	snap := usage.NewSnapshot(config.Config{}, now, usage.Reading{Key: usage.FiveHour, Used: 99, ResetsAt: now.Add(2 * time.Hour), At: now})
	title, _, _ := strings.Cut(tui.Frame(fixed(snap), theme.Look{}, tui.NowView, 30, 0), "\n")
	fmt.Println(title)
	// Output: glidepath                  RED
}
