//go:build unix

package main

import (
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/testkit"
)

func TestFiftyStatusLinesOnAnExpiredCache(t *testing.T) {
	w := newWorkstation(t)
	w.run("", "refresh")
	w.later(40 * time.Minute)

	// The endpoint answers only once every status line has ended.
	drawn := make(chan struct{})
	defer close(drawn)
	w.handle(func(reply http.ResponseWriter, _ *http.Request) {
		<-drawn
		fmt.Fprint(reply, `{"seven_day": {"utilization": 97, "resets_at": "2026-12-29T08:00:00Z"}}`)
	})
	var statusLines []*exec.Cmd
	var inputs []io.WriteCloser
	for i := range 50 {
		cmd, _ := w.command("statusline")
		in, err := cmd.StdinPipe()
		w.check(err)
		w.check(cmd.Start())
		// In a window of its own, so that each figure is a change, in whatever order they come.
		fmt.Fprint(in, testkit.Payload(fmt.Sprint("session-", i), 1,
			testkit.Figure{Key: "five_hour", Used: float64(i), ResetsAt: w.Now.Add(time.Duration(i+1) * 5 * time.Minute)}))
		statusLines, inputs = append(statusLines, cmd), append(inputs, in)
	}
	for _, in := range inputs {
		in.Close()
	}
	for i, cmd := range statusLines {
		w.check(cmd.Wait())
		if output := fmt.Sprint(cmd.Stdout); !strings.Contains(output, "96%") || !strings.Contains(output, fmt.Sprintf(" %d%%", i)) {
			t.Errorf("status line %d lacks its own figure or the stored week:\n%s", i, output)
		}
	}
	testkit.Await(t, "the request", func() bool { return w.requests.Load() > 1 })
	drawn <- struct{}{}
	w.settle()

	w.wantRequests(2)
	w.wantStatus(`limits.#(key=="seven_day").used`, "97")
	history := w.history()
	for i := range 50 {
		if !slices.Contains(history, float64(i)) {
			t.Errorf("the history lacks the figure of status line %d", i)
		}
	}
}

func TestStatusLinesSitOutA429(t *testing.T) {
	for retryAfter, wait := range map[string]time.Duration{"0": 5 * time.Minute, "1800": 30 * time.Minute} {
		t.Run("Retry-After "+retryAfter, func(t *testing.T) {
			w := newWorkstation(t)
			w.run("", "refresh")
			w.later(40 * time.Minute)
			w.answer(http.StatusTooManyRequests, "22-error-429.json", retryAfter)
			for i := range 20 {
				row := w.run(testkit.Payload(fmt.Sprint("session-", i%5), 0), "statusline")
				if !strings.Contains(row, "96%") || !strings.Contains(row, " old") {
					t.Fatalf("the old figures are not shown with their age:\n%s", row)
				}
				w.later(wait / 20)
			}
			w.wantRequests(2)
			w.run("", "statusline")
			w.wantRequests(3)
		})
	}
}

func TestStatusLinesTakeUpANewToken(t *testing.T) {
	for name, c := range map[string]struct {
		spoil    func(*workstation)
		requests int32
	}{
		"no_login": {func(w *workstation) { w.Write(".claude/.credentials.json", "{}") }, 0},
		"expired": {func(w *workstation) {
			w.Write(".claude/.credentials.json", `{"claudeAiOauth": {"accessToken": "old", "expiresAt": 1798196400000}}`)
		}, 0},
		"rejected": {func(w *workstation) { w.answer(http.StatusUnauthorized, "20-error-401.json") }, 1},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkstation(t)
			c.spoil(w)
			for range 7 {
				w.later(time.Minute)
				w.run("", "statusline")
			}
			w.wantStatus("poll.state", name)
			w.wantRequests(c.requests)

			w.logIn("second")
			w.answer(http.StatusOK, "05-limits-scoped-binding.json")
			w.later(time.Minute)
			w.run("", "statusline")
			w.wantStatus("poll.state", "ok")
			w.wantRequests(c.requests + 1)
		})
	}
}

func TestPollsComeAtTheInterval(t *testing.T) {
	for _, minutes := range []int32{3, 5, 12} {
		w := newWorkstation(t)
		w.Write(".config/glidepath/config.toml", fmt.Sprintf("[poll]\ninterval = \"%dm\"", minutes))
		for minute := range 2*minutes + 1 {
			w.run("", "statusline")
			w.wantRequests(1 + minute/minutes)
			w.later(time.Minute)
		}
	}
}

func TestAKilledPollIsNotRepeatedEarly(t *testing.T) {
	w := newWorkstation(t)
	w.handle(func(_ http.ResponseWriter, request *http.Request) { <-request.Context().Done() })
	cmd, _ := w.command("refresh")
	w.check(cmd.Start())
	testkit.Await(t, "the request", func() bool { return w.requests.Load() > 0 })
	w.check(cmd.Process.Kill())
	_ = cmd.Wait() // killed

	w.answer(http.StatusOK, "05-limits-scoped-binding.json")
	for range 5 {
		w.run("", "statusline")
		w.wantRequests(1)
		w.later(time.Minute)
	}
	w.run("", "statusline")
	w.wantStatus("poll.state", "ok")
}

func TestAnOldReadingNeitherDeniesNorBlocksItsRefresh(t *testing.T) {
	w := newWorkstation(t)
	w.answer(http.StatusServiceUnavailable, "18-empty-object.json")
	w.run(testkit.Payload("session-1", 1, testkit.Figure{Key: "seven_day", Used: 98, ResetsAt: w.Now.Add(6 * 24 * time.Hour)}), "statusline")
	spawn := func(id string) string {
		return w.run(fmt.Sprintf(`{"hook_event_name": "PreToolUse", "tool_name": "Agent", "session_id": "session-1", "tool_use_id": %q}`, id), "gate")
	}
	if answer := spawn("first"); !strings.Contains(answer, `"deny"`) {
		t.Fatalf("on a fresh reading the gate says %s", answer)
	}
	w.wantRequests(1)

	w.later(3 * 24 * time.Hour)
	if answer := spawn("second"); answer != "" {
		t.Errorf("on a reading three days old the gate says %s", answer)
	}
	w.wantRequests(2)
}
