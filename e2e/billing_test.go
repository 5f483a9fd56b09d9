//go:build e2e

package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/testkit/lab"
)

// A session on an API key shares its machine with a login that is nearly spent.
func TestAPIKeyHelperIsNotGatedOnTheLogin(t *testing.T) {
	t.Parallel()
	a := newAccount(t)
	subscriber := a.Start()
	a.reply(subscriber, 97, 10)
	subscriber.Quit()

	a.Write("api/.claude/settings.local.json", `{"apiKeyHelper": "echo made-up-api-key"}`)
	a.API.SetLimits()
	a.API.On("FAN-OUT", lab.Call(lab.Agent("count the files")))
	a.Print("FAN-OUT")
	if agents := a.API.Agents(); len(agents) != 1 {
		t.Fatalf("%d agents ran unattended, want 1", len(agents))
	}

	s := a.Start()
	s.Say("FAN-OUT")
	a.Eventually("a second agent", func() bool { return len(a.API.Agents()) == 2 })
	if screen := s.Await(`ctx \S+ \d+%`); strings.Contains(screen, "97%") {
		t.Errorf("the login's figure is shown:\n%s", screen)
	}
	for _, request := range a.API.Requests("FAN-OUT") {
		if strings.Contains(request.Text, "97%") {
			t.Errorf("the model is told the login's figure:\n%s", request.Text)
		}
	}
	a.wantStored(97)
}

func TestAnotherAccountsTokenHasItsOwnFigures(t *testing.T) {
	t.Parallel()
	home := newAccount(t)
	work := account{home.Lab, t, lab.FiveHour(0, 3*time.Hour)}
	first := home.Start()
	home.Setenv("CLAUDE_CODE_OAUTH_TOKEN", "made-up-token-of-another-account")
	second := home.Start()
	home.Setenv("CLAUDE_CODE_OAUTH_TOKEN", "")

	home.reply(first, 12, 10)
	work.reply(second, 96, 10)
	// The other account replied last.
	home.API.SetLimits(home.five.At(13))
	home.API.On("FAN-OUT", lab.Call(lab.Agent("count the files")))
	first.Say("FAN-OUT first")
	home.API.Await("<task-notification>")
	first.Await(`5h +\S+ +13%`)
	first.AwaitIdle()

	// Now the login's account has.
	home.API.SetLimits(work.five.At(97))
	second.Say("FAN-OUT second")
	second.Await("budget policy", `5h +\S+ +97%`)
	if agents := home.API.Agents(); len(agents) != 1 {
		t.Errorf("%d agents ran, want only the first session's", len(agents))
	}
	first.Await(`5h +\S+ +13%`)
	home.wantStored(13)
}
