// Package config reads config.toml.
//
// Loading never fails. A wrong value falls back to its default and the rest of
// the file still counts; a file that does not parse falls back whole. Either
// way the cause is among the Problems, with its row.
//
// Polling is the exception, because it sends the user's token. Wherever a fault
// may hide a wish to turn it off, it is off.
package config

import (
	"cmp"
	"fmt"
	"reflect"
	"time"

	"github.com/glidepath/glidepath/usage/pace"
)

// Config is the settings in force. Each is described in settings.
type Config struct {
	Layout string
	ASCII  bool
	// Clock is "24h" or "12h".
	Clock string
	Theme string
	// Colors replaces single colours of the theme. Each is "", or what theme.Look.With takes.
	Colors   struct{ Green, Yellow, Orange, Red, Time, Accent, Dim, Track string }
	Segments []string
	// Separator stands between the status line's segments; "" is the theme's own.
	Separator string
	// Resets is how the status line gives a reset: "countdown" or "clock".
	Resets string
	Poll   struct {
		Enabled  bool
		Interval time.Duration
	}
	Zones struct {
		Policy              string
		Yellow, Orange, Red float64
		// FixedFiveHour and FixedWeekly are where yellow, orange and red begin.
		FixedFiveHour, FixedWeekly [3]float64
	}
	Week   pace.Week
	Gate   Gate
	Hold   Hold
	Brief  struct{ Prompts string }
	Alerts struct {
		Sound   string
		Events  []string
		Desktop bool
		// Command is a program and its arguments, or one item that holds them all.
		Command []string
	}
	JournalDir string
	// Sync shares nothing while Dir is empty.
	Sync struct {
		Dir, Machine string
		// Accounts are those to share, each by its name, e-mail address, config folder or key.
		Accounts []string
	}
	// AccountNames names accounts, by e-mail address or config folder in lower case.
	AccountNames map[string]string
	// Prices overrides list prices, by model id in lower case.
	Prices map[string]Price

	Problems []Problem

	// complete is set by Default, after which a zero part is a choice.
	complete bool
	// segmentsChosen is set if the file names the segments.
	segmentsChosen bool
	// pollFault is the problem that has turned polling off, if one has.
	pollFault string
}

// Gate is the [gate] table.
type Gate struct {
	Mode      string
	Exempt    []string
	Downgrade string
	// ColdPrompt is the price, in points of the 5-hour limit, from which a prompt
	// to a cold cache is stopped once. At 0 none is.
	ColdPrompt float64
}

// Hold is the [hold] table.
type Hold struct {
	Enabled bool
	// Keep is the reserve: the points of each limit that unattended work leaves to the person.
	Keep float64
	// Max is the longest that work waits for a reset. It is negative where the user gave
	// none: a job then waits for up to six hours, and other work for as long as it takes.
	Max time.Duration
	// Daily keeps unattended work to today's allowance.
	Daily bool
	// Credits lets unattended work go on to paid credits.
	Credits bool
	// Spare lists the folders whose sessions use only what would otherwise expire.
	Spare []string
}

const unset time.Duration = -1

// Price is in US dollars per million tokens. A part that the file does not give is nil.
type Price struct {
	Input, CacheWrite5m, CacheWrite1h, CacheRead, Output *float64
}

// Problem is something wrong with the file.
type Problem struct {
	Line    int // the number of the row, or 0 if it is about the whole file
	Message string
	Hint    string
}

func (p Problem) String() string {
	if p.Line == 0 {
		return "config.toml: " + p.Message
	}
	return fmt.Sprintf("config.toml:%d: %s", p.Line, p.Message)
}

// Default returns the settings of a user without a config file.
func Default() Config {
	c := Config{
		Layout:   "stacked",
		Clock:    "24h",
		Theme:    "default",
		Resets:   "countdown",
		Segments: []string{"model", "folder", "branch", "five_hour", "seven_day", "model_caps", "credits", "context", "today", "zone"},
		Gate:     Gate{Mode: "enforce", ColdPrompt: 5},
		Hold:     Hold{Enabled: true, Keep: 3, Max: unset},

		complete: true,
	}
	c.Poll.Enabled, c.Poll.Interval = true, 5*time.Minute
	c.Zones.Policy, c.Zones.Yellow, c.Zones.Orange, c.Zones.Red = "pace", 70, 50, 10
	c.Zones.FixedFiveHour, c.Zones.FixedWeekly = [3]float64{50, 80, 90}, [3]float64{80, 90, 95}
	c.Brief.Prompts = "changes"
	c.Alerts.Events, c.Alerts.Desktop = alertEvents(), true
	return c
}

// OrDefault returns c with the default in each part that was left zero, so that
// the zero Config acts as Default does. A Config that came from Default, Parse
// or Load is returned as it is. Every function that takes a Config calls this.
func (c Config) OrDefault() Config {
	if c.complete {
		return c
	}
	d := Default()
	c.Layout, c.Theme = cmp.Or(c.Layout, d.Layout), cmp.Or(c.Theme, d.Theme)
	c.Poll, c.Brief = cmp.Or(c.Poll, d.Poll), cmp.Or(c.Brief, d.Brief)
	if reflect.ValueOf(c.Hold).IsZero() {
		c.Hold = d.Hold
	}
	c.Clock, c.Resets = cmp.Or(c.Clock, d.Clock), cmp.Or(c.Resets, d.Resets)
	c.Gate.Mode, c.Gate.ColdPrompt = cmp.Or(c.Gate.Mode, d.Gate.Mode), cmp.Or(c.Gate.ColdPrompt, d.Gate.ColdPrompt)
	z := &c.Zones
	z.Policy = cmp.Or(z.Policy, d.Zones.Policy)
	z.FixedFiveHour, z.FixedWeekly = cmp.Or(z.FixedFiveHour, d.Zones.FixedFiveHour), cmp.Or(z.FixedWeekly, d.Zones.FixedWeekly)
	if z.Yellow == 0 && z.Orange == 0 && z.Red == 0 {
		z.Yellow, z.Orange, z.Red = d.Zones.Yellow, d.Zones.Orange, d.Zones.Red
	}
	if c.Segments == nil {
		c.Segments = d.Segments
	}
	if c.Alerts.Events == nil {
		c.Alerts.Events, c.Alerts.Desktop = d.Alerts.Events, d.Alerts.Desktop
	}
	c.complete = true
	return c
}
