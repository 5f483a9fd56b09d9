//go:build e2e

package screenshots

import (
	"strings"
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/testkit/lab"
	"github.com/glidepath/glidepath/internal/testkit/shot"
)

// The status line under the client's prompt, and the gate's question.
func TestClient(t *testing.T) {
	const (
		question = "Which handlers still use the old session store?"
		order    = "Migrate them, with one agent for each"
	)
	for _, scheme := range shot.Schemes() {
		t.Run(scheme.Name, func(t *testing.T) {
			l := clientLab(t, scheme)
			l.Columns, l.Rows = 116, 20
			week := lab.Week(41, 91*time.Hour)
			l.API.SetLimits(lab.FiveHour(80, 2*time.Hour), week, lab.ModelWeek("Fable", 14, 91*time.Hour))
			writeHistory(l, lastNight(week.Resets))
			l.Glidepath("refresh")
			l.API.On(question, lab.Reply{Context: 124_000, Text: "Three do: `login`, `logout` and `refresh`."})
			l.API.On(order, lab.Reply{Context: 125_000, Tools: []lab.Tool{lab.Agent("Migrate the login handler")}})

			s := l.Start()
			s.Say(question)
			s.Await(`Three do`, `ctx .*31%`, `today 9 of`, `Fable`)
			s.AwaitIdle()
			s.AwaitGone(`/effort`) // a hint that the client shows for a while
			saveOn(t, scheme, "client", s.Colored())

			l.Tmux("resize-window", "-t", s.Pane, "-y", "28")
			s.Say(order)
			s.Await(`Wait for the reset`, `esc to cancel`)
			saveOn(t, scheme, "gate-asks", strings.ReplaceAll(s.Colored(), l.Home, "/home/dev"))
		})
	}
}
