// Package demo is a source of made-up data for the dashboard, as `glidepath
// --demo` shows it. It reads and writes nothing.
package demo

import (
	"time"

	"github.com/glidepath/glidepath/internal/demodata"
	"github.com/glidepath/glidepath/tui"
)

// New returns the demo, in the week and the time zone of today. It has the accounts "work" and "home",
// and a 24-hour clock.
func New(today time.Time) tui.Source { return demodata.New(today, "24h") }
