//go:build e2e

package e2e

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/testkit/lab"
)

const (
	coldPrice = `cache cold: the next prompt takes about 12 points`
	coldStop  = `Press\s+Enter\s+again`
	// largeContext costs 12 points at the rate that teachRate stores.
	largeContext = 300_000
)

// teachRate stores a rate as if it had been learned. A refresh goes first, so
// that none is due which would replace it.
func teachRate(t *testing.T, l *lab.Lab) {
	t.Helper()
	l.Glidepath("refresh")
	accounts, _ := filepath.Glob(l.Path(".local/state/glidepath/accounts/*"))
	if len(accounts) != 1 {
		t.Fatalf("the accounts are %q", accounts)
	}
	l.Write(filepath.Join(accounts[0], "costs.json"), `{"v":1,"rates":{"opus":{"million":[4,5,8,0.2,20]}},"scales":{"five_hour":5}}`)
}

// The client itself finds the cache cold here, because the transcript is made a day older.
func TestAColdPromptIsStoppedOnceAfterAResume(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	l.API.SetLimits(lab.FiveHour(12, 4*time.Hour))
	l.API.On("YESTERDAY", lab.Reply{Text: "a long talk", Context: largeContext})
	l.Glidepath("install", "--no-poll")
	s := l.Start()
	s.Say("YESTERDAY")
	s.Await(`a long talk`, `GREEN`)
	s.Quit()
	ageTranscripts := func() {
		transcripts, _ := filepath.Glob(l.Path(".claude/projects/*/*.jsonl"))
		yesterday := time.Now().Add(-24 * time.Hour).UTC().Format("2006-01-02T15:04:05.000Z")
		for _, path := range transcripts {
			l.Write(path, regexp.MustCompile(`"timestamp":"[^"]+"`).ReplaceAllString(l.Read(path), `"timestamp":"`+yesterday+`"`))
		}
	}
	teachRate(t, l)

	ageTranscripts()
	if answer := l.Print("YESTERDAY again", "--continue"); !strings.Contains(answer, "a long talk") {
		t.Errorf("claude -p answered %q", answer)
	}

	ageTranscripts()
	s = l.Start("--continue")
	s.Await(coldPrice)
	s.Key("-l", "GOOD-MORNING")
	s.Await(`GOOD-MORNING`)
	s.Key("Enter")
	s.Await(coldStop)
	wantIn(t, "the stop", strings.Join(strings.Fields(s.Screen()), " "), "300k tokens", "12 points", "/clear")
	if sent := l.API.Requests("GOOD-MORNING"); len(sent) > 0 {
		t.Fatal("the stopped prompt was sent")
	}
	s.Key("Enter")
	if request := l.API.Await("GOOD-MORNING"); strings.Contains(request.Text, "Enter again") {
		t.Errorf("the model read the stop:\n%s", request.Input)
	}
	s.AwaitGone(coldPrice)
}

// glidepath's clock runs two hours ahead here, so that to it every cache is cold.
func TestOnlyATypedPromptIsStopped(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	l.Setenv("GLIDEPATH_NOW", time.Now().Add(2*time.Hour).Format(time.RFC3339))
	five := lab.FiveHour(12, 4*time.Hour)
	l.API.SetLimits(five)
	l.Write("api/note.txt", "A-NOTE")
	l.Glidepath("install", "--no-poll")
	report := make(chan struct{})
	large := lab.Reply{Context: largeContext}
	l.API.On("DELEGATE", lab.Call(lab.Agent("slow job")))
	l.API.On("slow job", lab.Reply{Hold: report})
	l.API.On("agentId", large)
	l.API.On("<task-notification>", large)
	l.API.On("SCHEDULE-IT", lab.Call(lab.Tool{Name: "CronCreate", Input: map[string]any{"cron": "* * * * *", "prompt": "ON-TIME", "recurring": false}}))
	l.API.On("Scheduled one-shot", large)
	l.API.On("ON-TIME", large)
	l.API.On("RUN-OUT", lab.Reply{Context: largeContext, Tools: []lab.Tool{{Name: "Read", Input: map[string]any{"file_path": l.Path("api/note.txt")}}}})
	l.API.On("A-NOTE", lab.Reply{Refuse: true}, lab.Reply{})

	// The client's own continue and a scheduled prompt each take about a minute, so they wait together.
	refused, scheduled, delegating := l.Start(), l.Start("--allowedTools", "CronCreate"), l.Start()
	delegating.Chat()
	delegating.Await(`GREEN`)
	teachRate(t, l)
	l.API.AnnounceResetsIn(10 * time.Second)
	deadline := time.Now().Add(4 * time.Minute)
	refused.Say("RUN-OUT")
	refused.Await(coldPrice, `Usage limit reached`)
	scheduled.Say("SCHEDULE-IT")
	scheduled.Await(coldPrice)

	delegating.Say("DELEGATE")
	delegating.Await(coldPrice)
	close(report)
	l.API.Await("<task-notification>")
	delegating.AwaitIdle()
	// That has not used up the stop.
	delegating.Key("-l", "TYPED")
	delegating.Await(`TYPED`)
	delegating.Key("Enter")
	delegating.Await(coldStop)

	for len(l.API.Requests("ON-TIME")) == 0 || len(l.API.Requests("usage limit has reset")) == 0 {
		if screens := refused.Screen() + scheduled.Screen(); regexp.MustCompile(coldStop).MatchString(screens) || time.Now().After(deadline) {
			t.Fatal("a prompt that nobody typed did not reach the model")
		}
		time.Sleep(time.Second)
	}
}
