package doctor

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/shell"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/usage"
)

const (
	madeUpID = "glidepath-doctor"
	timeout  = 20 * time.Second
)

var errNoScratch = errors.New("cannot make a scratch state folder")

// tryOut runs a command line with a scratch state folder. If there is a
// payload, the 5-hour limit is spent there. No payload holds that figure, so the
// user's own status line cannot store it either.
func (c *checker) tryOut(commandLine string, payload object) (output string, faults []state.Fault, err error) {
	dir, err := os.MkdirTemp("", "glidepath-doctor")
	if err != nil {
		return "", nil, fmt.Errorf("%w: %w", errNoScratch, err)
	}
	defer os.RemoveAll(dir)
	scratch := c.env
	scratch.LookupEnv = func(name string) (string, bool) {
		if name == "XDG_STATE_HOME" {
			return dir, true
		}
		return c.env.LookupEnv(name)
	}

	// With a refresh just over and the next poll far off, nothing starts one.
	store, later := quota.Open(scratch, c.cfg), c.env.Now().Add(2*time.Hour)
	if err := errors.Join(store.SetSchedule(quota.Poll{NextAt: later}), store.EndRefresh()); err != nil {
		return "", nil, fmt.Errorf("%w: %w", errNoScratch, err)
	}
	var input []byte
	if payload != nil {
		input, _ = json.Marshal(payload) // plain maps always marshal
		store.Figures(quota.Query{Passive: true, Status: &claudecode.Status{
			SessionID: madeUpID, Limits: []claudecode.Figure{{Key: string(usage.FiveHour), Used: 100, ResetsAt: later}},
		}})
	}

	output, err = shell.Command{Text: commandLine, Input: input, Vars: []string{"XDG_STATE_HOME=" + dir}, Timeout: timeout}.Run(c.env)
	faults, _ = state.Faults(scratch)
	return output, faults, err
}

type object = map[string]any

// status is a status line's payload before a session's first reply.
func status(dir string) object {
	return object{
		"session_id": madeUpID, "cwd": dir, "transcript_path": os.DevNull,
		"model":          object{"id": "claude-opus-5-6", "display_name": "Opus 5.6"},
		"workspace":      object{"current_dir": dir, "project_dir": dir},
		"cost":           object{"total_cost_usd": 0},
		"context_window": object{"context_window_size": 200_000},
	}
}

func event(name string) object {
	return object{
		"session_id": madeUpID, "hook_event_name": name, "source": "startup",
		"tool_name": "Agent", "tool_use_id": madeUpID, "tool_input": object{"subagent_type": madeUpID},
	}
}
