package main

import (
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/hook/dispatch"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
)

// At 30% with two hours left, orange begins at 68.4 and red at 93.7, and an agent costs one point.
func TestEightyGatesAtOnce(t *testing.T) {
	for _, c := range []struct {
		attended string
		locked   bool
		want     int64
	}{{"1", false, 38}, {"0", false, 63}, {"1", true, 38}} {
		attended, want, m := c.attended, c.want, testkit.NewMachine(t)
		m.Write(".config/glidepath/config.toml", "[poll]\nenabled = false\n")
		m.Vars["GLIDEPATH_NOW"], m.Vars["CLAUDE_CODE_SESSION_ATTENDED"] = m.Now.Format(time.RFC3339), attended
		// Run in this process, the status line cannot start a refresh that would outlive the test.
		dispatch.Run(m.Env(testkit.Payload("s", 1, testkit.Figure{Key: "five_hour", Used: 30, ResetsAt: m.Now.Add(2 * time.Hour)})), []string{"statusline"})

		if c.locked {
			unlock, err := state.Lock(usage.Open(m.Env(), config.Default()).Dir().Lock("gate"), 0)
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(unlock)
		}

		var passed atomic.Int64
		var started, ended sync.WaitGroup
		started.Add(80)
		for i := range 80 {
			ended.Go(func() {
				var reply strings.Builder
				cmd := exec.Command("glidepath", "gate") // TestMain has put this test's program on the PATH
				cmd.Env, cmd.Stdout = m.Env().Environ(), &reply
				stdin, _ := cmd.StdinPipe()
				err := cmd.Start()
				started.Done()
				started.Wait()
				fmt.Fprintf(stdin, `{"hook_event_name":"PreToolUse","tool_name":"Agent","session_id":"s%d","tool_use_id":"t%d"}`, i%4, i)
				if err = errors.Join(err, stdin.Close(), cmd.Wait()); err != nil {
					t.Error(err)
				} else if !strings.Contains(reply.String(), "permissionDecision") {
					passed.Add(1)
				}
			})
		}
		ended.Wait()
		if passed.Load() != want {
			t.Errorf("%+v: %d passed", c, passed.Load())
		}
	}
}
