package config

import (
	"time"

	"github.com/glidepath/glidepath/internal/model"
	"github.com/glidepath/glidepath/usage/theme"
)

// A setting ties a key to a field of one Config.
type setting struct {
	key  string
	help string
	field
}

// keys is the one list that drives reading, printing, and the suggestion for a
// mistyped key. It is constant data, so a hook pays only for the keys in the file.
var keys = [...]struct {
	key, help string
	field     func(*Config) field
}{
	{"layout", "The status line's shape.",
		func(c *Config) field { return choice(&c.Layout, "stacked", "compact", "line") }},
	{"ascii", "Draw with ASCII alone, for terminals that make blocks double-width.",
		func(c *Config) field { return flag(&c.ASCII) }},
	{"clock", "Write times of day as 14:20 (24h) or as 2:20pm (12h).",
		func(c *Config) field { return choice(&c.Clock, "24h", "12h") }},
	{"colors.theme", "The colours of every view.",
		func(c *Config) field { return choice(&c.Theme, theme.Names()...) }},
	{"colors.green", "Your own colour for the green zone.",
		func(c *Config) field { return color(&c.Colors.Green) }},
	{"colors.yellow", "Your own colour for the yellow zone.",
		func(c *Config) field { return color(&c.Colors.Yellow) }},
	{"colors.orange", "Your own colour for the orange zone.",
		func(c *Config) field { return color(&c.Colors.Orange) }},
	{"colors.red", "Your own colour for the red zone.",
		func(c *Config) field { return color(&c.Colors.Red) }},
	{"colors.time", "Your own colour for time bars.",
		func(c *Config) field { return color(&c.Colors.Time) }},
	{"colors.accent", "Your own colour for names and keys.",
		func(c *Config) field { return color(&c.Colors.Accent) }},
	{"colors.dim", "Your own colour for labels and separators.",
		func(c *Config) field { return color(&c.Colors.Dim) }},
	{"colors.track", "Your own colour for the empty part of a bar, which makes it solid.",
		func(c *Config) field { return color(&c.Colors.Track) }},
	{"statusline.segments", "What the status line shows, in order.",
		func(c *Config) field { return segments(&c.Segments) }},
	{"statusline.separator", "What stands between segments, spaces included, instead of a dot.",
		func(c *Config) field { return separator(&c.Separator) }},
	{"statusline.resets", "Give a reset as the time left (countdown) or as a time of day (clock).",
		func(c *Config) field { return choice(&c.Resets, "countdown", "clock") }},
	{"poll.enabled", "Ask the usage endpoint, which alone knows per-model caps and credits.",
		func(c *Config) field { return flag(&c.Poll.Enabled) }},
	{"poll.interval", "Time between polls.",
		func(c *Config) field { return duration(&c.Poll.Interval, 3*time.Minute, 24*time.Hour) }},
	{"zones.policy", "Judge use against time (pace), or by the share used alone (fixed).",
		func(c *Config) field { return choice(&c.Zones.Policy, "pace", "fixed") }},
	{"zones.yellow", "Under pace, yellow begins below this cushion.",
		func(c *Config) field { return number(&c.Zones.Yellow, 100) }},
	{"zones.orange", "Under pace, orange begins below this cushion.",
		func(c *Config) field { return number(&c.Zones.Orange, 100) }},
	{"zones.red", "Under pace, red begins below this cushion.",
		func(c *Config) field { return number(&c.Zones.Red, 100) }},
	{"zones.fixed_five_hour", "Under fixed, the 5-hour use at which yellow, orange and red begin.",
		func(c *Config) field { return rising(&c.Zones.FixedFiveHour) }},
	{"zones.fixed_weekly", "Under fixed, the weekly use at which yellow, orange and red begin.",
		func(c *Config) field { return rising(&c.Zones.FixedWeekly) }},
	{"week.days", "The days you work. Weekly time bars and zones count only these.",
		func(c *Config) field { return weekdays(&c.Week.Off) }},
	{"week.hours", "The hours you work on those days.",
		func(c *Config) field { return hours(&c.Week.From, &c.Week.To) }},
	{"gate.mode", "Ask in orange and deny in red (enforce), never deny (ask), or only tell the model (advise).",
		func(c *Config) field { return choice(&c.Gate.Mode, "enforce", "ask", "advise", "off") }},
	{"gate.exempt", "Agent types that always pass.",
		func(c *Config) field { return words(&c.Gate.Exempt) }},
	{"gate.downgrade", "Run an agent on this cheaper model instead of asking.",
		func(c *Config) field { return choice(&c.Gate.Downgrade, append([]string{""}, model.Everyday()...)...) }},
	{"gate.cold_prompt", "Stop a prompt once if a cold cache makes it cost this many points of the 5-hour limit; 0 is off.",
		func(c *Config) field { return number(&c.Gate.ColdPrompt, 100) }},
	{"hold.enabled", "Let unattended work wait for a reset instead of meeting the limit.",
		func(c *Config) field { return flag(&c.Hold.Enabled) }},
	{"hold.keep", "The reserve: the points of each limit that unattended work leaves to you.",
		func(c *Config) field { return number(&c.Hold.Keep, 99) }},
	{"hold.max", "The longest that work waits. Empty is 6 hours for a job, and no bound for other work.",
		func(c *Config) field { return durationOrUnset(&c.Hold.Max, 8*24*time.Hour) }},
	{"hold.daily", "Keep unattended work to today's allowance.",
		func(c *Config) field { return flag(&c.Hold.Daily) }},
	{"hold.credits", "Let unattended work pass the reserve and go on to paid credits, which costs money.",
		func(c *Config) field { return flag(&c.Hold.Credits) }},
	{"hold.spare", "Folders whose sessions use only the budget that would otherwise expire.",
		func(c *Config) field { return scalar(&c.Hold.Spare, "a list of folders in quotes", list(readWord)) }},
	{"brief.prompts", "When a prompt carries the figures to the model.",
		func(c *Config) field { return choice(&c.Brief.Prompts, "changes", "always", "off") }},
	{"alerts.sound", "A sound file to play instead of the built-in one.",
		func(c *Config) field { return word(&c.Alerts.Sound) }},
	{"alerts.events", "The events that play the sound.",
		func(c *Config) field { return choices(&c.Alerts.Events, alertEvents()...) }},
	{"alerts.desktop", "Show a desktop notification at orange, at red and at their reset.",
		func(c *Config) field { return flag(&c.Alerts.Desktop) }},
	{"alerts.command", "A program to run for each alert, with the event as JSON on its stdin.",
		func(c *Config) field {
			return scalar(&c.Alerts.Command, "a program in quotes, or a list of a program and its arguments", list(readWord))
		}},
	{"journal.dir", "A folder in the project for the journal, instead of the state folder.",
		func(c *Config) field { return word(&c.JournalDir) }},
	{"sync.dir", "A folder that your machines share, to see all of them in reports. Empty is off.",
		func(c *Config) field { return word(&c.Sync.Dir) }},
	{"sync.machine", "This machine's name in reports. Empty is the host's name.",
		func(c *Config) field { return word(&c.Sync.Machine) }},
	{"sync.accounts", "The accounts to share, by name or e-mail address. Empty is those already in the folder, or at first the one logged in.",
		func(c *Config) field { return words(&c.Sync.Accounts) }},
}

// settings ties every key to c's fields.
func (c *Config) settings() []setting {
	all := make([]setting, len(keys))
	for i, k := range keys {
		all[i] = setting{k.key, k.help, k.field(c)}
	}
	return all
}

// settingsFor returns the setting of a key or, for an unknown key, all that it may have meant.
func (c *Config) settingsFor(key string) []setting {
	for i := range keys {
		if k := &keys[i]; k.key == key {
			return []setting{{k.key, k.help, k.field(c)}}
		}
	}
	return c.settings()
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
