//go:build e2e

package scenes

import (
	"flag"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/internal/testkit/lab"
	"github.com/glidepath/glidepath/internal/testkit/scenes"
)

var wait = flag.Duration("wait", 45*time.Minute, "how long TestLongWait lets the agents wait")

// TestLongWait holds 20 agents and a workflow for a long time, and measures what
// that takes. The interactive session polls, and the other's reading grows old.
func TestLongWait(t *testing.T) {
	const agents, inWorkflow, toReachTheLine = 20, 3, 3 * time.Minute
	for _, mode := range []string{"interactive", "print"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			s := scenes.NewStage(t, scenes.Glidepath)
			s.Timeout = toReachTheLine
			s.API.Otherwise(s.Worker(10))
			s.API.On("BEGIN", lab.Call(append(scenes.Workflow(inWorkflow).Tools, scenes.Agents(agents).Tools...)...))
			limit := lab.FiveHour(30, *wait+toReachTheLine).Metered(0.5)
			s.API.SetLimits(limit)
			if mode == "interactive" {
				s.Glidepath("install", "--poll")
				s.Start("--allowedTools", "Workflow").Say("BEGIN")
			} else {
				s.Open("claude", "-p", "BEGIN", "--allowedTools", "Workflow")
			}
			waiting := func() int64 { return gjson.Get(s.Glidepath("status", "--format", "json"), "waiting.agents").Int() }
			s.Eventually("everybody to wait", func() bool { return waiting() == agents+1 })

			began, requests := time.Now(), len(s.API.Requests(""))
			watchers, client := newUse(s.Home, "gate"), newUse(s.Home, "claude")
			for time.Until(limit.Resets) > 3*time.Second {
				watchers.sample()
				client.sample()
				time.Sleep(2 * time.Second)
			}
			waited, still, sent := time.Since(began), waiting(), len(s.API.Requests(""))-requests
			s.Eventually("all work to finish", func() bool { done, _ := s.Progress(); return done == agents+inWorkflow })

			_, repeated := s.Progress()
			t.Logf("%d waited for %s, with %d polls. glidepath took %.2f%% of a core and %.1f MB, in at most %d process; the client %.1f%% and %.0f MB.",
				still, waited.Round(time.Second), s.API.Polls(), watchers.percent(waited), watchers.peakMB, watchers.most, client.percent(waited), client.peakMB)
			if still != agents+1 || sent > 0 || repeated > 0 {
				t.Errorf("%d still waited at the end, %d requests were sent meanwhile, and %d were repeated", still, sent, repeated)
			}
		})
	}
}

// A use adds up what one lab's processes of a kind take.
type use struct {
	home, word string
	// first and last have each process's CPU time in ticks of 10 ms, when it was first and last seen.
	first, last map[string]float64
	peakMB      float64
	most        int
}

func newUse(home, word string) *use {
	u := &use{home: home, word: word, first: map[string]float64{}, last: map[string]float64{}}
	u.sample()
	maps.Copy(u.first, u.last)
	return u
}

func (u *use) sample() {
	processes, _ := filepath.Glob("/proc/[0-9]*")
	count, megabytes := 0, 0.0
	for _, dir := range processes {
		read := func(name string) string {
			data, _ := os.ReadFile(filepath.Join(dir, name)) // it may just have ended
			return string(data)
		}
		args := strings.Split(read("cmdline"), "\x00")
		if len(args) < 2 || args[0] != u.word && args[1] != u.word || !strings.Contains(read("environ"), "HOME="+u.home+"\x00") {
			continue
		}
		if stat := strings.Fields(read("stat")); len(stat) > 23 {
			number := func(field int) float64 { n, _ := strconv.ParseFloat(stat[field-1], 64); return n }
			u.last[dir] = number(14) + number(15)
			count, megabytes = count+1, megabytes+number(24)*float64(os.Getpagesize())/1e6
		}
	}
	u.most, u.peakMB = max(u.most, count), max(u.peakMB, megabytes)
}

func (u *use) percent(over time.Duration) (percent float64) {
	for pid, ticks := range u.last {
		percent += (ticks - u.first[pid]) / over.Seconds()
	}
	return percent
}
