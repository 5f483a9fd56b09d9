//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/testkit/lab"
)

const window = 400_000 // the client's auto-compact window

// account is a lab whose only source of figures is its sessions.
type account struct {
	*lab.Lab
	t    *testing.T
	five lab.Limit
}

func newAccount(t *testing.T) account {
	a := account{lab.New(t), t, lab.FiveHour(0, 2*time.Hour)}
	a.Glidepath("install", "--no-poll")
	return a
}

// reply gives a session one reply, with this much of the 5-hour limit used and
// this share of its context filled, and waits until its status line has drawn it.
func (a account) reply(s *lab.Session, used, context int) {
	a.t.Helper()
	prompt := fmt.Sprintf("AT-%d-%d", used, context)
	a.API.SetLimits(a.five.At(float64(used)))
	a.API.On(prompt, lab.Reply{Context: context * window / 100})
	s.Say(prompt)
	s.Await(fmt.Sprintf(`5h +\S+ +%d%%`, used), fmt.Sprintf(`ctx \S+ %d%%`, context))
	s.AwaitIdle()
}

// resetEarly has another session see the limit fall to 20%. A figure that is
// merely carried along is then the higher one, which nothing else would hold back.
func (a account) resetEarly() {
	a.t.Helper()
	other := a.Start()
	a.reply(other, 86, 5)
	a.reply(other, 20, 6)
	other.Quit()
}

func (a account) wantStored(used float64) {
	a.t.Helper()
	if status := a.Status(); status.Get(`limits.#(key=="five_hour").used`).Num != used {
		a.t.Errorf("want the 5-hour limit at %v%%, got %s", used, status)
	}
}

func TestTwoSessionsShareOneFigure(t *testing.T) {
	t.Parallel()
	a := newAccount(t)
	idle, busy := a.Start(), a.Start()
	a.reply(idle, 30, 10)
	a.reply(busy, 80, 20)
	idle.Await(`5h +\S+ +80%`, `ORANGE`, `ctx \S+ 10%`)

	// The idle session's own payload says 30%, and its gate goes by the other's.
	a.API.On("FAN-OUT", lab.Call(lab.Agent("count the files")))
	a.API.On("The user said no", lab.Reply{Context: 7 * window / 100})
	idle.Say("FAN-OUT")
	idle.Press("Escape", spawnDialog)

	// Now it holds 80%, and goes on redrawing with that after an early reset.
	idle.Await(`5h +\S+ +80%`, `ctx \S+ 7%`)
	idle.AwaitIdle()
	a.reply(busy, 20, 21)
	idle.Await(`5h +\S+ +20%`, `GREEN`)
	a.wantStored(20)
}

func TestClearCarriesNoFigureOver(t *testing.T) {
	t.Parallel()
	a := newAccount(t)
	s := a.Start()
	a.reply(s, 80, 31)
	a.resetEarly()

	s.Say("/clear")
	s.AwaitGone(`ctx \S+ 31%`)
	s.Await(`5h +\S+ +20%`)
	a.wantStored(20)
	wantIn(t, "the first request after /clear", s.Chat().Input, "zone GREEN", "20%", "| orange |")
}

func TestResumeCarriesNoFigureOver(t *testing.T) {
	t.Parallel()
	a := newAccount(t)
	s := a.Start()
	a.reply(s, 70, 31)
	s.Say("/clear")
	s.AwaitGone(`ctx \S+ 31%`)
	a.reply(s, 80, 9)
	a.resetEarly()

	// The process takes its 80% into a session that was last seen with 70%.
	s.Say("/resume " + a.API.Await("AT-70-31").Session)
	s.Await(`❯ AT-70-31`, `ctx \S+ \d+% 124k`, `5h +\S+ +20%`)
	a.wantStored(20)
	a.reply(s, 22, 32)
	wantIn(t, "the first request after /resume", a.API.Await("AT-22-32").Input, "zone GREEN", "20%", "124k")
	s.Quit()

	// A new process has no figures of its own until its first reply.
	s = a.Start("--resume", a.API.Await("AT-70-31").Session)
	s.Await(`ctx \S+ \d+% 128k`, `5h +\S+ +22%`)
	a.reply(s, 25, 33)
}

func TestCompactForgetsTheContextAndKeepsTheRule(t *testing.T) {
	t.Parallel()
	a := newAccount(t)
	s := a.Start()
	a.reply(s, 79, 5) // the client takes a large first reply for overhead, and widens its window
	a.reply(s, 80, 75)

	s.Say("/compact")
	s.Await(`Compacted`)
	s.AwaitGone(`ctx `) // unknown, which is not 0%
	s.Await(`5h +\S+ +80%`, `ORANGE`)

	a.reply(s, 81, 8)
	request := a.API.Await("AT-81-8")
	wantIn(t, "the first request after /compact", request.Text, "zone ORANGE", "80%", "| orange |")
	if strings.Contains(request.Text, "300k") {
		t.Errorf("the brief has the context from before the compaction:\n%s", request.Text)
	}
}

func TestLimitHit(t *testing.T) {
	t.Parallel()
	a := newAccount(t)
	s := a.Start()
	a.reply(s, 60, 31)

	a.API.SetLimits(a.five.At(100))
	a.API.On("ONE-MORE", lab.Reply{Refuse: true})
	s.Say("ONE-MORE")
	s.Await(`hit your`, `5h +█+ +100%`, `RED`, `ctx \S+ 31%`)
	a.wantStored(100)

	// The client records the refusal as a reply of no tokens.
	transcript := filepath.Join(".claude/projects", strings.ReplaceAll(a.Project, "/", "-"), a.API.Await("ONE-MORE").Session+".jsonl")
	a.Eventually("the refusal in the transcript", func() bool { return strings.Contains(a.Read(transcript), "<synthetic>") })
	if status := a.Status("--transcript", a.Path(transcript)); status.Get("context.tokens").Int() != 124_000 {
		t.Errorf("want the context of the last real reply, got %s", status)
	}
}

func TestEndpointThatRateLimitsIsLeftAlone(t *testing.T) {
	t.Parallel()
	a := account{lab.New(t), t, lab.FiveHour(0, 2*time.Hour)}
	a.API.SetUsage(http.StatusTooManyRequests, `{"error": {"type": "rate_limit_error"}}`)
	a.Glidepath("install")

	first, second := a.Start(), a.Start()
	a.Eventually("the poll to fail", func() bool { return a.Status().Get("poll.state").Str == "rate_limited" })
	if screen := first.Await(`usage unknown`); strings.Contains(screen, "0%") {
		t.Errorf("an error is shown as a figure:\n%s", screen)
	}
	a.reply(first, 30, 10)
	a.reply(second, 31, 10)
	if polls := a.API.Polls(); polls != 1 {
		t.Errorf("the endpoint was asked %d times, want once", polls)
	}
}

func TestATypoInTheConfigSendsNoToken(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	l.API.SetLimits(lab.FiveHour(12, 2*time.Hour))
	l.Glidepath("install", "--no-poll")
	l.Config(l.Read(".config/glidepath/config.toml") + "[gate]\nmode = ask\n")

	s := l.Start()
	s.Chat()
	s.Await(`GREEN.*config!`)
	s.Quit()
	wantIn(t, "refresh", l.Glidepath("refresh"), "polling is off", "config.toml:4")
	if polls := l.API.Polls(); polls != 0 {
		t.Errorf("the endpoint was asked %d times", polls)
	}
}
