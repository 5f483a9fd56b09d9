//go:build e2e

package screenshots

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/testkit/lab"
	"github.com/glidepath/glidepath/internal/testkit/shot"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/theme"
)

// The views, each with a word that shows once its data has come.
func views() [][2]string {
	return [][2]string{{"now", "43.6"}, {"spend", "What to change"}, {"history", "busiest"}, {"work", "Today it has used"}}
}

func demoLab(t *testing.T, columns, rows int) *lab.Lab {
	t.Helper()
	l := lab.New(t)
	l.Columns, l.Rows = columns, rows
	l.Setenv("GLIDEPATH_NOW", "2026-12-18T12:20:00Z")
	return l
}

// setBackground answers the dashboard's question about the background, as a terminal with that scheme would.
func setBackground(l *lab.Lab, dashboard *lab.Terminal, scheme shot.Scheme) {
	dark, level := scheme.Name == shot.Dark().Name, "ffff"
	if dark {
		level = "1818"
	}
	dashboard.Await("glidepath")
	dashboard.Key("-l", fmt.Sprintf("\x1b]11;rgb:%[1]s/%[1]s/%[1]s\a", level))
	accent := theme.New("default", false, true).OnBackground(dark).Color(theme.Accent)
	l.Eventually("the colours for "+scheme.Name, func() bool { return strings.Contains(dashboard.Colored(), "38;5;"+accent+"m") })
}

func TestDashboard(t *testing.T) {
	for _, scheme := range shot.Schemes() {
		l := demoLab(t, 152, 44)
		d := l.Open("glidepath", "--demo")
		setBackground(l, d, scheme)
		for i, view := range views() {
			d.Key(strconv.Itoa(i + 1))
			d.Await(view[1], "q quit")
			saveOn(t, scheme, "dashboard-"+view[0], fullWidth(d.Colored(), l.Columns))
		}
		l.Tmux("resize-window", "-t", d.Pane, "-x", "100", "-y", "30")
		d.Key("5")
		d.Await("never switches", `^.{0,100}ORANGE ?$`, "q quit")
		saveOn(t, scheme, "dashboard-accounts", fullWidth(d.Colored(), 100))
		d.Key("s", "1")
		d.Await("let them go", `• api.* \d+\.\d`)
		saveOn(t, scheme, "dashboard-waiting", fullWidth(d.Colored(), 100))
	}
}

func TestDashboardNarrow(t *testing.T) {
	for _, scheme := range shot.Schemes() {
		l := demoLab(t, 4*37-1, 46)
		first := l.Open("glidepath", "--demo")
		for range 3 {
			l.Tmux("split-window", "-h", "-d", "-l", "36", "-t", first.Pane, "glidepath", "--demo")
		}
		for i, id := range strings.Fields(l.Tmux("list-panes", "-t", first.Pane, "-F", "#{pane_id}")) {
			setBackground(l, l.Pane(id), scheme)
			l.Pane(id).Key(strconv.Itoa(i + 1))
		}
		saveOn(t, scheme, "dashboard-narrow", window(l, first, views()[0][1], views()[1][1], views()[2][1], views()[3][1]))
	}
}

// window returns a terminal's whole tmux window, once it shows some patterns.
func window(l *lab.Lab, terminal *lab.Terminal, patterns ...string) string {
	l.Tmux("set", "-g", "pane-border-style", "fg=colour244", ";", "set", "-g", "pane-active-border-style", "fg=colour244")
	whole := terminal.Window()
	whole.Await(patterns...)
	return fullWidth(whole.Colored(), l.Columns)
}

// fullWidth keeps the right margin in the picture, which is as wide as its longest row.
func fullWidth(screen string, columns int) string {
	top, rest, _ := strings.Cut(screen, "\n")
	return text.Pad(top+"\x1b[m", columns) + "\n" + rest
}

// TestPane is the real client and the real dashboard, after a morning's work that the test makes up.
func TestPane(t *testing.T) {
	const session = "7c1f0a52-3d9e-4b68-a1c4-5e2f8d7b9a30"
	for _, scheme := range shot.Schemes() {
		t.Run(scheme.Name, func(t *testing.T) {
			l := clientLab(t, scheme)
			l.Columns, l.Rows = 136, 40
			l.Setenv("TZ", fmt.Sprintf("Etc/GMT%+d", time.Now().UTC().Hour()-12))
			five := lab.FiveHour(80, 2*time.Hour)
			week := lab.Week(41, 91*time.Hour)
			l.API.SetLimits(five, week, lab.ModelWeek("Fable", 23, 91*time.Hour))
			morning(l, five.Resets, week.Resets, session)
			l.Glidepath("refresh")

			const prompt = "Add rate limiting to all 14 endpoints, with tests"
			l.API.On(prompt, lab.Reply{
				Text: "The 5-hour limit is at 80% with two hours to go, so I won't start 14 agents.\n" +
					"One middleware covers every endpoint, and I can write it inline.",
				Tools: []lab.Tool{{Name: "Write", Input: map[string]any{"file_path": l.Project + "/limit.go", "content": limiter}}},
			})
			l.API.On("File created successfully", lab.Reply{Context: 124_000,
				Text: "The middleware is in. I'll add one table test now, and leave the load test for after the reset."})
			s := l.Start("--session-id", session, "--allowedTools", "Write")
			l.Run("env", "TMUX="+strings.TrimSpace(l.Tmux("display", "-p", "#{socket_path}"))+",0,0", "TMUX_PANE="+s.Pane, "glidepath", "pane")
			setBackground(l, l.Pane("{right}"), scheme)
			s.Say(prompt)
			s.Await("load test", "ctx.*31%")
			s.AwaitIdle()
			s.AwaitGone(`/effort`) // a hint that the client shows for a while
			saveOn(t, scheme, "pane", window(l, s.Terminal, `▸ api +Opus +31% +\d`, "burn-up", "today 9 of", "ORANGE 5h"))
		})
	}
}

const limiter = `package api

// Limit answers 429 to a client that is over its rate.
func Limit(buckets *Buckets, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !buckets.Take(clientID(r)) {
			http.Error(w, "slow down", http.StatusTooManyRequests)
			return
		}
		next.ServeHTTP(w, r)
	})
}
`

// morning writes three hours of readings, and the requests of three sessions behind them.
func morning(l *lab.Lab, resets, weekResets time.Time, own string) {
	sessions := []struct{ id, project, model, file string }{
		{own, "api", "claude-opus-5-6", own + "/subagents/agent-a"},
		{"session-web", "web", "claude-sonnet-5-6", "session-web"},
		{"session-docs", "docs", "claude-fable-5-1", "session-docs"},
	}
	history := []usage.Reading{lastNight(weekResets)}
	transcripts := make([]string, len(sessions))
	used := 0.0
	for i, rise := range []float64{0, 2, 2, 1, 0, 0, 1, 3, 4, 4, 3, 1, 0, 0, 0, 1, 2, 3, 2, 2, 4, 5, 5, 4, 2, 1, 1, 2, 3, 3, 3, 4, 3, 3, 3, 3} {
		at, who := resets.Add(time.Duration(5*i+1-300)*time.Minute), [...]int{0, 0, 1, 0, 2}[i%5]
		used += rise
		history = append(history, usage.Reading{Key: usage.FiveHour, Used: used, ResetsAt: resets, At: at})
		s := sessions[who]
		transcripts[who] += fmt.Sprintf(`{"type":"assistant","sessionId":%q,"cwd":%q,"timestamp":%q,"message":{"id":"msg_m%d","model":%q,"usage":{"input_tokens":%d}}}`+"\n",
			s.id, l.Path(s.project), at.Add(-time.Second).Format(time.RFC3339), i, s.model, 4000*(i+1)*who+1000)
	}
	writeHistory(l, history...)
	for i, s := range sessions {
		l.Write(".claude/projects/"+strings.ReplaceAll(l.Path(s.project), "/", "-")+"/"+s.file+".jsonl", transcripts[i])
		if s.id != own { // process 1 stands in for their clients
			l.Write(".claude/sessions/"+s.id+".json", fmt.Sprintf(`{"pid": 1, "sessionId": %q, "cwd": %q}`, s.id, l.Path(s.project)))
			l.Write(stateDir+"sessions/"+s.id+".status.json", `{"v": 1, "window": 400000}`)
		}
	}
}

const stateDir = ".local/state/glidepath/"

// lastNight is the week's figure from which today's use counts.
func lastNight(resets time.Time) usage.Reading {
	return usage.Reading{Key: usage.SevenDay, Used: 32, ResetsAt: resets, At: time.Now().Add(-25 * time.Hour)}
}

// writeHistory gives the lab's account a past. It counts from the next refresh on.
func writeHistory(l *lab.Lab, readings ...usage.Reading) {
	const login = "11111111-1111-4111-8111-111111111111/22222222-2222-4222-8222-222222222222"
	var history strings.Builder
	for _, r := range readings {
		r.Source = quota.FromSession
		row, _ := json.Marshal(r)
		fmt.Fprintf(&history, `{"v":1,%s`+"\n", row[1:])
	}
	l.Write(stateDir+"accounts/"+state.Hash(login)+"/history.jsonl", history.String())
}
