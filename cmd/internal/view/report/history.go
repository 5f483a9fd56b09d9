package report

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/view/page"
	"github.com/glidepath/glidepath/cmd/internal/view/scope"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/bar"
	"github.com/glidepath/glidepath/usage/config"
	"github.com/glidepath/glidepath/usage/pace"
	"github.com/glidepath/glidepath/usage/theme"
)

type window struct {
	quota.Window
	// open is set for the window that is still running.
	open bool
}

// History prints every window that was seen and what a point bought in each week
// or, as CSV, every reading.
func History(env host.Env, cfg config.Config, format string) error {
	s := scope.Open(env, cfg)
	readings, err := s.Store.Readings()
	if err != nil {
		return err
	}
	if format == "csv" {
		return readingsCSV(env.Out, readings)
	}
	var seen quota.Windows
	latest := map[usage.Key]int{}
	for _, r := range readings {
		if i := seen.Add(r); !r.SecondAccount {
			latest[r.Key] = i
		}
	}
	windows := make([]window, len(seen))
	for i, w := range seen {
		// A window that was reset early is over before its time.
		windows[i] = window{w, (latest[w.Key] == i || w.SecondAccount) && w.ResetsAt.After(env.Now())}
	}
	slices.SortFunc(windows, func(a, b window) int { return cmp.Or(cmp.Compare(a.Key, b.Key), a.ResetsAt.Compare(b.ResetsAt)) })
	var weeks weeks
	if len(windows) > 0 {
		weeks = readWeeks(s)
	}
	if format == "json" {
		return page.WriteJSON(env.Out, historyJSON(windows, weeks))
	}
	_, err = io.WriteString(env.Out, historyTable(page.New(env, cfg), windows, weeks, text.Clock(cfg.Clock), env.Now()))
	return err
}

// readingsCSV writes what backtest reads. A reading outside any window has no row.
func readingsCSV(out io.Writer, readings []usage.Reading) error {
	rows := csv.NewWriter(out)
	_ = rows.Write([]string{"at", "limit", "used", "resets_at"}) // Error has what a Write met
	for _, r := range readings {
		if !r.Absent && !r.ResetsAt.IsZero() && !r.At.IsZero() && r.Used >= 0 {
			_ = rows.Write([]string{*page.Stamp(r.At), inert(string(r.Key)), decimal(&r.Used), *page.Stamp(r.ResetsAt)})
		}
	}
	rows.Flush()
	return rows.Error()
}

func historyJSON(windows []window, weeks weeks) any {
	type data struct {
		Limit      usage.Key `json:"limit"`
		StartsAt   *string   `json:"starts_at"`
		ResetsAt   *string   `json:"resets_at"`
		Used       float64   `json:"used"`
		ObservedAt *string   `json:"observed_at"`
		RanOut     bool      `json:"ran_out"`
		RanOutAt   *string   `json:"ran_out_at"`
		Open       bool      `json:"open"`
	}
	list := make([]data, len(windows))
	for i, w := range windows {
		list[i] = data{w.Key, page.Stamp(w.Start()), page.Stamp(w.ResetsAt), w.Used, page.Stamp(w.At), !w.RanOutAt.IsZero(), page.Stamp(w.RanOutAt), w.open}
	}
	return struct {
		Version int        `json:"version"`
		Windows []data     `json:"windows"`
		Weeks   []weekData `json:"weeks"`
	}{page.JSONVersion, list, weeks.data()}
}

// historyTable draws a section for each limit. The windows are sorted by limit.
func historyTable(p *page.Page, windows []window, weeks weeks, clock text.Clock, now time.Time) string {
	if len(windows) == 0 {
		p.Say(theme.Plain, "No readings yet. They come as you use Claude Code; `glidepath doctor` checks the set-up.")
	}
	for len(windows) > 0 {
		count := slices.IndexFunc(windows, func(w window) bool { return w.Key != windows[0].Key })
		if count < 0 {
			count = len(windows)
		}
		historySection(p, windows[:count], clock, now)
		windows = windows[count:]
		if len(windows) > 0 {
			p.Row("")
		}
	}
	weeks.draw(p)
	return p.String()
}

func historySection(p *page.Page, windows []window, clock text.Clock, now time.Time) {
	resets, used, outcome := page.Column{Title: "reset"}, page.Column{Title: "used"}, page.Column{Left: true, Spare: 1}
	ranOut := 0
	for _, w := range windows {
		var end string
		switch {
		case !w.RanOutAt.IsZero():
			ranOut++
			end = p.Look.Paint(theme.Red, "ran out "+text.Span(w.ResetsAt.Sub(w.RanOutAt))+" early")
		case w.open:
			end = p.Look.Paint(theme.Dim, "so far")
		}
		resets.Cells = append(resets.Cells, page.Date(clock, w.ResetsAt, now))
		used.Cells = append(used.Cells, text.Percent(w.Used))
		outcome.Cells = append(outcome.Cells, end)
	}
	bars := page.Column{Spare: 3, Bar: func(i, width int) string {
		pair := bar.Pair{Used: windows[i].Used, Zone: pace.Green}
		if !windows[i].RanOutAt.IsZero() {
			pair.Zone = pace.Red
		}
		return pair.Budget(width, p.Look)
	}}
	p.Say(theme.Plain, fmt.Sprintf("%s: %s, %d ran out", windows[0].Key.Name(), text.Count(len(windows), "window"), ranOut))
	p.Grid([]page.Column{resets, bars, used, outcome})
}
