//go:build e2e

package screenshots

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/testkit/lab"
)

// moment is a status line at noon on a Wednesday, with two hours left of the 5-hour window.
type moment struct {
	caption           string
	five, week, today float64
	weekLeft          time.Duration
	config            string
	columns           int
}

// draw runs the statusline command on a machine of its own.
func (m moment) draw(t *testing.T) string {
	t.Helper()
	now := time.Date(2026, 12, 16, 12, 20, 0, 0, time.UTC)
	l := lab.New(t)
	l.Setenv("COLUMNS", strconv.Itoa(m.columns))
	l.Config(m.config + "\n[poll]\nenabled = false\n")
	l.Write("api/.git/HEAD", "ref: refs/heads/main\n")
	redraw := func(at time.Time, five, week float64) string {
		l.Setenv("GLIDEPATH_NOW", at.Format(time.RFC3339))
		payload := fmt.Sprintf(`{"session_id": "s", "cwd": %q, "workspace": {"current_dir": %[1]q},
			"model": {"id": "claude-opus-5-6", "display_name": "Opus 5.6"}, "cost": {"total_api_duration_ms": %d},
			"context_window": {"used_percentage": 31, "current_usage": {"input_tokens": 124000}},
			"rate_limits": {"five_hour": {"used_percentage": %g, "resets_at": %d}, "seven_day": {"used_percentage": %g, "resets_at": %d}}}`,
			l.Project, at.Unix(), five, at.Add(2*time.Hour).Unix(), week, now.Add(cmp.Or(m.weekLeft, 91*time.Hour)).Unix())
		return l.Try(payload, "glidepath", "statusline").Out
	}
	redraw(now.Add(-18*time.Hour), 0, m.week-m.today)
	return "\x1b[2;3m" + m.caption + "\x1b[m\n" + redraw(now, m.five, m.week)
}

func TestStatusLine(t *testing.T) {
	const wide = 116
	for name, moments := range map[string][]moment{
		"layouts": {
			{`layout = "stacked"`, 80, 41, 9, 0, `layout = "stacked"`, wide},
			{`layout = "compact"`, 80, 41, 9, 0, `layout = "compact"`, wide},
			{`layout = "line"`, 80, 41, 9, 0, `layout = "line"`, wide},
		},
		"zones": {
			{"Green: work as usual", 34, 28, 4, 0, "", wide},
			{"Yellow: the model is told to size its work", 64, 36, 7, 0, "", wide},
			{"Orange: you are asked before a sub-agent starts", 80, 41, 9, 0, "", wide},
			{"Red: sub-agents are refused", 96, 44, 11, 0, "", wide},
		},
		"today": {
			{"Today has taken more than its share of the week", 43, 56, 27, 0, "", wide},
			{"The reset is near, and much of the week is left", 20, 42, 3, 19 * time.Hour, "", wide},
		},
		"settings": {
			{`clock = "12h", statusline.resets = "clock"`, 43, 41, 5, 0, "clock = '12h'\nstatusline.resets = 'clock'", wide},
			{`statusline.segments = ["zone", "reset", "five_hour"], statusline.separator = " / "`, 43, 41, 5, 0,
				`statusline = { segments = ["zone", "reset", "five_hour"], separator = " / " }`, wide},
			{`colors.green = "#2aa198", colors.time = 133`, 43, 41, 5, 0, "colors = { green = '#2aa198', time = 133 }", wide},
		},
		"widths": {
			{"80 columns", 80, 41, 9, 0, "", 80},
			{"56 columns", 80, 41, 9, 0, "", 56},
			{"36 columns", 80, 41, 9, 0, "", 36},
			{"24 columns", 80, 41, 9, 0, "", 24},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var drawn []string
			for _, m := range moments {
				drawn = append(drawn, m.draw(t))
			}
			save(t, "statusline-"+name, strings.Join(drawn, "\n"))
		})
	}
}
