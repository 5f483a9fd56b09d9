//go:build e2e

package scenes

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/glidepath/glidepath/bench/internal/rig"
	"github.com/glidepath/glidepath/internal/testkit/lab"
	"github.com/glidepath/glidepath/internal/testkit/scenes"
)

var (
	wait = flag.Duration("wait", 2*time.Hour, "how long TestLongWait lets the work wait")
	stop = flag.Duration("stop", 15*time.Minute, "for how much of that the client is stopped")
)

// TestLongWait has a long turn, 20 agents and a workflow wait for the week's reset, which comes by
// the clock, and stops the client meanwhile. It measures what the wait takes. The session in a
// terminal polls, and the job's reading grows old.
//
//	go test -tags e2e -count=1 -timeout 3h -v ./bench/scenes -run TestLongWait
func TestLongWait(t *testing.T) {
	const agents, inWorkflow, requests, toReachTheLine = 20, 3, 5, 4 * time.Minute
	for _, mode := range []string{"terminal", "job"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			s := scenes.NewStage(t, scenes.Glidepath)
			s.Timeout = toReachTheLine
			s.Setenv("CLAUDE_CODE_MAX_CONCURRENT_SUBAGENTS", "50")
			limit := lab.Week(10, *wait+toReachTheLine).Metered(0.01)
			s.API.SetLimits(limit)

			// Everybody starts in green, and finds the line once the turn is no longer the person's.
			atTheLine, work := make(chan struct{}), s.Worker(requests)
			s.API.OnPrompt("BEGIN", lab.Call(slices.Concat(scenes.Workflow(inWorkflow).Tools, scenes.Agents(agents).Tools)...))
			s.API.Otherwise(func(r lab.Request) lab.Reply {
				if r.Agent == "" && strings.Count(r.Text, "STEP-OVER") < requests && !strings.Contains(r.Text, "FINISHED") {
					r.Text = "CHORE 999\n" + r.Text
				}
				reply := work(r)
				reply.Hold = atTheLine
				return reply
			})
			if mode == "terminal" {
				s.Glidepath("install", "--poll")
				s.StartInShell("--allowedTools", "Workflow").Say("BEGIN")
			} else {
				s.Go("glidepath", "run", "--", "claude", "-p", "BEGIN", "--allowedTools", "Workflow")
			}
			s.API.Await("BEGIN")
			time.Sleep(scenes.PersonsTime)
			s.API.SetLimits(limit.At(97))
			close(atTheLine)
			s.Eventually("everybody to wait", func() bool { return s.Waiting() > agents && s.API.Quiet() > 10*time.Second })

			began, waiting, sent, before := time.Now(), s.Waiting(), len(s.API.Requests("")), measure(s.Lab)
			t.Logf("%d wait until %s", waiting, limit.Resets.Format(time.TimeOnly))
			var memory []float64
			watch := func(until time.Time) {
				for ; time.Now().Before(until); time.Sleep(2 * time.Second) {
					memory = append(memory, measure(s.Lab).megabytes)
				}
				if more := len(s.API.Requests("")) - sent; more > 0 {
					t.Fatalf("%d requests were sent during the wait", more)
				}
			}
			watch(began.Add((*wait - *stop) / 4))
			s.Signal(syscall.SIGSTOP, "claude")
			watch(time.Now().Add(*stop))
			s.Signal(syscall.SIGCONT, "claude")
			watch(time.Now().Add(30 * time.Second))
			t.Logf("%d wait after the client was stopped for %s", s.Waiting(), *stop)
			watch(limit.Resets.Add(-10 * time.Second))
			waited, after := time.Since(began), measure(s.Lab)
			if still := s.Waiting(); still != waiting {
				t.Errorf("%d still wait at the end", still)
			}

			percent := func(from, to float64) float64 { return 100 * (to - from) / waited.Seconds() }
			t.Logf("%d waited for %s, with %d polls. glidepath took %.2f%% of a core, and %.1f MB (median; %.1f at most). "+
				"The detached processes of both labs took %.2f%%, and the client %.1f%%.",
				waiting, waited.Round(time.Second), s.API.Polls(), percent(before.glidepath, after.glidepath), rig.Median(memory), slices.Max(memory),
				percent(before.detached, after.detached), percent(before.client, after.client))
			s.Eventually("all work to finish", func() bool { done, _ := s.Progress(); return done == 1+agents+inWorkflow })
			if _, repeated := s.Progress(); repeated > 0 {
				t.Errorf("%d steps were made twice", repeated)
			}
		})
	}
}

// A use is the CPU seconds that a lab's programs have taken so far, and glidepath's memory.
type use struct {
	// glidepath includes the children of the client that have ended, such as each status line.
	glidepath, detached, client float64
	megabytes                   float64
}

func measure(l *lab.Lab) (u use) {
	for _, id := range l.Processes("claude") {
		own, children, _ := stat(id)
		u.client, u.glidepath = u.client+own, u.glidepath+children
	}
	for _, id := range append(l.Processes("glidepath"), l.Processes("glidepath-hook")...) {
		own, children, megabytes := stat(id)
		u.glidepath, u.megabytes = u.glidepath+own+children, u.megabytes+megabytes
	}
	_, u.detached, _ = stat(1) // The first process of the namespace collects orphans.
	return u
}

// stat returns the CPU seconds of a process and of its children that have ended, and its resident memory.
func stat(id int) (own, children, megabytes float64) {
	const ticks = 100
	data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", id))
	fields := strings.Fields(string(data))
	if len(fields) < 24 { // It has just ended.
		return 0, 0, 0
	}
	field := func(n int) float64 { value, _ := strconv.ParseFloat(fields[n-1], 64); return value }
	return (field(14) + field(15)) / ticks, (field(16) + field(17)) / ticks, field(24) * float64(os.Getpagesize()) / 1e6
}
