//go:build e2e

package screenshots

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/testkit/lab"
)

// moment is a status line at noon on a Wednesday, with two hours left of the 5-hour window.
type moment struct {
	caption    string
	five, week float64
	config     string
	columns    int
}

// draw runs the statusline command on a machine of its own.
func (m moment) draw(t *testing.T) string {
	t.Helper()
	now := time.Date(2026, 12, 16, 12, 20, 0, 0, time.UTC)
	l := lab.New(t)
	l.Setenv("GLIDEPATH_NOW", now.Format(time.RFC3339))
	l.Setenv("COLUMNS", strconv.Itoa(m.columns))
	l.Config(m.config + "\n[poll]\nenabled = false\n")
	l.Write("api/.git/HEAD", "ref: refs/heads/main\n")
	payload := fmt.Sprintf(`{"session_id": "s", "cwd": %q, "workspace": {"current_dir": %[1]q},
		"model": {"id": "claude-opus-5-6", "display_name": "Opus 5.6"}, "cost": {"total_api_duration_ms": 900},
		"context_window": {"used_percentage": 31, "current_usage": {"input_tokens": 124000}},
		"rate_limits": {"five_hour": {"used_percentage": %g, "resets_at": %d}, "seven_day": {"used_percentage": %g, "resets_at": %d}}}`,
		l.Project, m.five, now.Add(2*time.Hour).Unix(), m.week, now.Add(91*time.Hour).Unix())
	return "\x1b[2;3m" + m.caption + "\x1b[m\n" + l.Try(payload, "glidepath", "statusline").Out
}

func TestStatusLine(t *testing.T) {
	const wide = 100
	for name, moments := range map[string][]moment{
		"layouts": {
			{`layout = "stacked"`, 80, 41, `layout = "stacked"`, wide},
			{`layout = "compact"`, 80, 41, `layout = "compact"`, wide},
			{`layout = "line"`, 80, 41, `layout = "line"`, wide},
		},
		"zones": {
			{"Green: work as usual", 34, 28, "", wide},
			{"Yellow: the model is told to size its work", 64, 36, "", wide},
			{"Orange: you are asked before a sub-agent starts", 80, 41, "", wide},
			{"Red: sub-agents are refused", 96, 44, "", wide},
		},
		"settings": {
			{`clock = "12h", statusline.resets = "clock"`, 43, 41, "clock = '12h'\nstatusline.resets = 'clock'", wide},
			{`statusline.segments = ["zone", "reset", "five_hour"], statusline.separator = " / "`, 43, 41,
				`statusline = { segments = ["zone", "reset", "five_hour"], separator = " / " }`, wide},
			{`colors.green = "#2aa198", colors.time = 133`, 43, 41, "colors = { green = '#2aa198', time = 133 }", wide},
		},
		"widths": {
			{"80 columns", 80, 41, "", 80},
			{"56 columns", 80, 41, "", 56},
			{"36 columns", 80, 41, "", 36},
			{"24 columns", 80, 41, "", 24},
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
