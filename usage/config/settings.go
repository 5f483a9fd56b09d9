package config

import (
	"time"

	"github.com/glidepath/glidepath/internal/model"
	"github.com/glidepath/glidepath/usage/theme"
)

// A setting ties a key to a field. The one list below drives reading,
// printing, and the suggestion for a mistyped key.
type setting struct {
	key  string
	help string
	field
}

func (c *Config) settings() []setting {
	return []setting{
		{"layout", "The status line's shape.", choice(&c.Layout, "stacked", "compact", "line")},
		{"ascii", "Draw with ASCII alone, for terminals that make blocks double-width.", flag(&c.ASCII)},
		{"clock", "Write times of day as 14:20 (24h) or as 2:20pm (12h).", choice(&c.Clock, "24h", "12h")},
		{"colors.theme", "The colours of every view.", choice(&c.Theme, theme.Names()...)},
		{"colors.green", "Your own colour for the green zone.", color(&c.Colors.Green)},
		{"colors.yellow", "Your own colour for the yellow zone.", color(&c.Colors.Yellow)},
		{"colors.orange", "Your own colour for the orange zone.", color(&c.Colors.Orange)},
		{"colors.red", "Your own colour for the red zone.", color(&c.Colors.Red)},
		{"colors.time", "Your own colour for time bars.", color(&c.Colors.Time)},
		{"colors.accent", "Your own colour for names and keys.", color(&c.Colors.Accent)},
		{"colors.dim", "Your own colour for labels and separators.", color(&c.Colors.Dim)},
		{"colors.track", "Your own colour for the empty part of a bar, which makes it solid.", color(&c.Colors.Track)},
		{"statusline.segments", "What the status line shows, in order.", segments(&c.Segments)},
		{"statusline.separator", "What stands between segments, spaces included, instead of a dot.", separator(&c.Separator)},
		{"statusline.resets", "Give a reset as the time left (countdown) or as a time of day (clock).", choice(&c.Resets, "countdown", "clock")},
		{"poll.enabled", "Ask the usage endpoint, which alone knows per-model caps and credits.", flag(&c.Poll.Enabled)},
		{"poll.interval", "Time between polls.", duration(&c.Poll.Interval, 3*time.Minute, 24*time.Hour)},
		{"zones.policy", "Judge use against time (pace), or by the share used alone (fixed).", choice(&c.Zones.Policy, "pace", "fixed")},
		{"zones.yellow", "Under pace, yellow begins below this cushion.", number(&c.Zones.Yellow, 100)},
		{"zones.orange", "Under pace, orange begins below this cushion.", number(&c.Zones.Orange, 100)},
		{"zones.red", "Under pace, red begins below this cushion.", number(&c.Zones.Red, 100)},
		{"zones.fixed_five_hour", "Under fixed, the 5-hour use at which yellow, orange and red begin.", rising(&c.Zones.FixedFiveHour)},
		{"zones.fixed_weekly", "Under fixed, the weekly use at which yellow, orange and red begin.", rising(&c.Zones.FixedWeekly)},
		{"week.days", "The days you work. Weekly time bars and zones count only these.", weekdays(&c.Week.Off)},
		{"week.hours", "The hours you work on those days.", hours(&c.Week.From, &c.Week.To)},
		{"gate.mode", "Ask in orange and deny in red (enforce), never deny (ask), or only tell the model (advise).",
			choice(&c.Gate.Mode, "enforce", "ask", "advise", "off")},
		{"gate.exempt", "Agent types that always pass.", words(&c.Gate.Exempt)},
		{"gate.downgrade", "Run an agent on this cheaper model instead of asking.", choice(&c.Gate.Downgrade, append([]string{""}, model.Everyday()...)...)},
		{"gate.cold_prompt", "Stop a prompt once if a cold cache makes it cost this many points of the 5-hour limit; 0 is off.", number(&c.Gate.ColdPrompt, 100)},
		{"hold.enabled", "Let running agents wait for a reset instead of meeting the limit.", flag(&c.Hold.Enabled)},
		{"hold.keep", "The points of each limit that agents leave to you.", number(&c.Hold.Keep, 99)},
		{"hold.max", "The longest that agents wait for a reset.", duration(&c.Hold.Max, 0, 8*24*time.Hour)},
		{"brief.prompts", "When a prompt carries the figures to the model.", choice(&c.Brief.Prompts, "changes", "always", "off")},
		{"alerts.sound", "A sound file to play instead of the built-in one.", word(&c.Alerts.Sound)},
		{"alerts.events", "The events that play the sound.", choices(&c.Alerts.Events, alertEvents()...)},
		{"alerts.desktop", "Show a desktop notification at orange, at red and at their reset.", flag(&c.Alerts.Desktop)},
		{"alerts.command", "A program to run for each alert, with the event as JSON on its stdin.",
			scalar(&c.Alerts.Command, "a program in quotes, or a list of a program and its arguments", list(readWord))},
		{"journal.dir", "A folder in the project for the journal, instead of the state folder.", word(&c.JournalDir)},
		{"sync.dir", "A folder that your machines share, to see all of them in reports. Empty is off.", word(&c.Sync.Dir)},
		{"sync.machine", "This machine's name in reports. Empty is the host's name.", word(&c.Sync.Machine)},
	}
}

func alertEvents() []string { return []string{"Stop", "StopFailure", "Notification"} }

// settings lists the keys of one model's table under [prices].
func (p *Price) settings(table string) []setting {
	return []setting{
		{key: table + ".input", field: optional(&p.Input)},
		{key: table + ".cache_write_5m", field: optional(&p.CacheWrite5m)},
		{key: table + ".cache_write_1h", field: optional(&p.CacheWrite1h)},
		{key: table + ".cache_read", field: optional(&p.CacheRead)},
		{key: table + ".output", field: optional(&p.Output)},
	}
}
