package mod

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/gate"
	"github.com/glidepath/glidepath/cmd/internal/gate/store"
	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
)

const (
	watchTick = time.Second
	// The client ends a mod's program after ten minutes.
	watchLife = 9 * time.Minute
)

// watch is the one process that waits for all of a client's pending steps. It
// changes nothing: it ends when a decision would differ, and the mod then sends a
// message. said is the last sentence that a script's user was given about the wait.
func watch(g *gate.Gate, said string) error {
	debug.SetGCPercent(10) // It holds little, and may stay for days.
	var last quota.Waiting
	// It counts ticks and reads the clock anew at each, so a suspend cannot make it oversleep.
	for range watchLife / watchTick {
		g.Env.Sleep(watchTick)
		// Nobody reads this once the client has been killed.
		if _, err := io.WriteString(g.Env.Out, " "); err != nil {
			return store.CloseClient(g.Env, g.Account(), g.Session.Process)
		}
		if isRemoved(g.Env) {
			break
		}
		// The config and the login can change at any time.
		g = &gate.Gate{Env: g.Env, Config: config.Load(g.Env), Event: g.Event, Session: g.Session}
		s := g.State(g.Snapshot(usage.Query{})) // The snapshot also keeps the polls going.
		client := store.ReadClient(g.Account(), g.Session.Process)
		if slices.ContainsFunc(client.Steps, s.AwaitsPoll) {
			s = g.State(g.Snapshot(usage.Query{Recheck: true}))
		}
		changed := len(client.Steps) == 0 || store.TouchClient(g.Env, g.Account(), g.Session.Process) != nil || g.WouldChange(s, client)

		// Agents reach the line one by one, so it is said once their number has settled.
		if s.Session.Script && client.Waiting.Agents > 0 && (client.Waiting == last || changed) {
			if sentence := client.Waiting.On(s.Snapshot.Clock).Sentence(s.Snapshot.Now) + whyAndHow(s, client); sentence != said {
				said = sentence
				sayWaiting(g, sentence)
			}
		}
		if changed {
			break
		}
		last = client.Waiting
	}
	return json.NewEncoder(g.Env.Out).Encode(map[string]string{"said": said})
}

// isRemoved reports whether the program or the plugin has been removed.
func isRemoved(env host.Env) bool {
	program, _ := env.Executable()
	paths := []string{program}
	if root := env.Getenv("CLAUDE_PLUGIN_ROOT"); root != "" {
		paths = append(paths, filepath.Join(root, "hooks", "hooks.json"))
	}
	return slices.ContainsFunc(paths, func(path string) bool {
		_, err := os.Stat(path)
		return path != "" && errors.Is(err, fs.ErrNotExist)
	})
}

func sayWaiting(g *gate.Gate, sentence string) {
	if id := g.JobID(); id != "" {
		state.LogFault(g.Env, "gate", store.UpdateJob(g.Env, id, func(job *store.JobRecord) { job.Notices = append(job.Notices, sentence) }))
	} else {
		tellScript(g.Env, sentence)
	}
}

// tellScript puts a notice on the stderr of a client that has no screen to show it on.
func tellScript(env host.Env, notice string) {
	// If that fails, the notice is still in the client's own stream of events, or in `glidepath status`.
	if stderr, err := claudecode.Stderr(env); err == nil {
		_, _ = io.WriteString(stderr, "glidepath: "+notice+"\n")
		_ = stderr.Close()
	}
}
