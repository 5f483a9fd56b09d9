//go:build e2e

package screenshots

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/testkit/lab"
	"github.com/glidepath/glidepath/internal/testkit/shot"
)

// Three agents use up the week, wait at the reserve while the person works on, and
// go on at the reset, which is brought forward. The dark run is also recorded.
func TestWaiting(t *testing.T) {
	const (
		order    = "Move the three handlers to the new session store, one agent each"
		question = "Meanwhile: which tests cover the old store?"
		requests = 8
	)
	for _, scheme := range shot.Schemes() {
		t.Run(scheme.Name, func(t *testing.T) {
			l := clientLab(t, scheme)
			l.Columns, l.Rows = 106, 33
			l.API.SetLimits(lab.Week(78, 32*time.Hour).Metered(1), lab.FiveHour(12, 140*time.Minute).Metered(1))
			var agents []lab.Tool
			for _, handler := range []string{"login", "logout", "refresh"} {
				agents = append(agents, lab.Agent("Migrate the "+handler+" handler"))
			}
			l.API.On(order, lab.Reply{Context: 124_000, Tools: agents})
			l.API.On(question, lab.Reply{Context: 126_000, Text: "Two do: `store_test.go` and `login_test.go`."})
			turn := make(chan struct{}) // each agent's reply waits for its turn, so that every frame shows one more
			l.API.Otherwise(func(r lab.Request) lab.Reply {
				switch {
				case r.Agent == "" && strings.Contains(r.Input, "<task-notification>"):
					return lab.Reply{Context: 127_000, Text: fmt.Sprint(strings.Count(r.Text, "Migrated."), " of the 3 handlers are migrated.")}
				case r.Agent == "":
					return lab.Reply{Context: 125_000, Text: "Three agents are on it."}
				case strings.Count(r.Text, "STEP-OVER") == requests-1:
					return lab.Reply{Text: "Migrated.", Hold: turn}
				}
				return lab.Reply{Hold: turn, Tools: []lab.Tool{{Name: "Bash", Input: map[string]any{"command": "echo STEP-OVER", "description": "Run the tests"}}}}
			})

			s := l.Start()
			var film recording
			playUntil := func(text string) {
				l.Eventually(text, func() bool {
					select {
					case turn <- struct{}{}:
					default:
					}
					time.Sleep(600 * time.Millisecond)
					film.add(s.Colored(), 500*time.Millisecond)
					return strings.Contains(s.Screen(), text)
				})
			}
			s.AwaitGone(`/effort`) // a hint that the client shows for a while
			s.Say(order)
			s.Await("Three agents are on it", "5h")
			playUntil("3 agents wait until")
			s.Say(question)
			s.Await(`Two do`, `3 agents wait until`, `waits until \w+ \S+ · `, `98%`) // the agents stop at 97, and the question takes 1
			s.AwaitIdle()
			saveOn(t, scheme, "waiting", s.Colored())
			film.add(s.Colored(), 4*time.Second)

			l.EarlyReset()
			playUntil("3 of the 3 handlers")
			s.AwaitIdle()
			film.add(s.Colored(), 3*time.Second)
			if scheme.Name == shot.Dark().Name {
				film.save(t, scheme, "waiting")
			}
		})
	}
}
