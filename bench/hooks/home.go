//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/glidepath/glidepath/bench/internal/rig"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/testkit/gen"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
)

// A home is one user's machine, with a session under way in a git repository.
type home struct {
	dir, project string
	now          time.Time
	gen.Truth
	store *usage.Store
}

// newHome makes a new user's home or, if aged, one with a 500 MB transcript, a
// year of history, 1,000 past sessions and a 5 MB .claude.json. It lies in
// the folder of the programs that will run in it.
func newHome(programs string, aged bool) (*home, error) {
	dir := filepath.Join(programs, fmt.Sprint("home-aged-", aged))
	h := &home{dir: dir, project: filepath.Join(dir, "api"), now: time.Now().UTC().Truncate(time.Second)}
	transcriptBytes, loginBytes, history, sessions := int64(200e3), 20_000, time.Hour, 1
	if aged {
		transcriptBytes, loginBytes, history, sessions = 500e6, 5_000_000, 365*24*time.Hour, 1000
	}
	var err error
	h.Truth, err = gen.Write(filepath.Join(dir, ".claude"), gen.Options{Bytes: transcriptBytes, Span: time.Hour, End: h.now, Seed: 1})
	const project = `"/home/dev/project":{"allowedTools":[],"lastCost":0.41},`
	err = errors.Join(err,
		h.write(".claude.json", `{"projects":{`+strings.Repeat(project, loginBytes/len(project))+`"":{}},`+
			`"oauthAccount":{"accountUuid":"made-up","organizationUuid":"made-up","organizationRateLimitTier":"default_claude_max_5x"}}`),
		h.write(".claude/settings.json", `{"statusLine":{"type":"command","command":"glidepath statusline"}}`),
		h.write(".config/glidepath/config.toml", "layout = \"stacked\"\n\n[poll]\nenabled = false\n"),
		h.write("api/.git/HEAD", "ref: refs/heads/main\n"),
		rig.History(rig.Env(dir), history))
	h.store = usage.Open(rig.Env(dir), config.Default())
	for i := range sessions {
		err = errors.Join(err, state.Write(state.In(rig.Env(dir)).Session(fmt.Sprintf("past-session-%d", i)), struct{}{}))
	}
	if err != nil {
		return nil, err
	}
	// The refresh that a first status line would start is done beforehand.
	_, _, err = h.exec(nil, filepath.Join(programs, "glidepath"), "refresh")
	return h, err
}

func (h *home) write(name, contents string) error {
	path := filepath.Join(h.dir, name)
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(contents), 0o600))
}

// emptyGate leaves only the version in the gate's file. It must stay the program's
// own: an older one would not write to a newer file, and so would do less work.
func (h *home) emptyGate() {
	path := h.store.Dir().Gate().Path
	data, _ := os.ReadFile(path) // The first round has none.
	if version, _, found := bytes.Cut(data, []byte(",")); found {
		// On ext4, a file that is truncated and written again is flushed to disk.
		_ = errors.Join(os.Remove(path), os.WriteFile(path, append(version, '}'), 0o600))
	}
}

// environ stops the clock, so that no refresh falls due in the middle of a run.
func (h *home) environ() []string {
	return []string{"HOME=" + h.dir, "PATH=/usr/bin:/bin", "COLUMNS=120", "GLIDEPATH_NOW=" + h.now.Format(time.RFC3339)}
}

type object = map[string]any

// payload adds what every payload of the session has.
func (h *home) payload(fields object) []byte {
	fields["session_id"], fields["transcript_path"], fields["cwd"] = h.Session, h.Transcript, h.project
	data, _ := json.Marshal(fields) // plain maps always marshal
	return data
}

// status is the status line's payload after so many replies. Without its
// context, the status line must read the end of the transcript.
func (h *home) status(replies int, withContext bool) []byte {
	fields := object{
		"model":        object{"id": "claude-opus-5-6", "display_name": "Opus 5.6"},
		"workspace":    object{"current_dir": h.project, "project_dir": h.project, "added_dirs": []string{}},
		"version":      "2.1.358",
		"effort":       object{"level": "medium"},
		"output_style": object{"name": "default"},
		"prompt_cache": object{"warm": true, "ttl": "1h", "recache_tokens_if_cold": 50_000, "expires_at": h.now.Add(time.Hour).Unix()},
		"cost": object{
			"total_cost_usd": 0.411, "total_duration_ms": 11476, "total_api_duration_ms": 1000 * replies,
			"total_lines_added": 0, "total_lines_removed": 0,
		},
		"rate_limits": object{
			"five_hour": object{"used_percentage": 35, "resets_at": h.now.Add(2 * time.Hour).Unix()},
			"seven_day": object{"used_percentage": 41, "resets_at": h.now.Add(90 * time.Hour).Unix()},
		},
	}
	if withContext {
		fields["context_window"] = object{
			"context_window_size": 1_000_000, "used_percentage": 13, "remaining_percentage": 87,
			"total_input_tokens": 50_000, "total_output_tokens": 4000,
			"current_usage": object{"input_tokens": 1000, "output_tokens": 4000, "cache_creation_input_tokens": 9000, "cache_read_input_tokens": 40_000},
		}
	}
	return h.payload(fields)
}
