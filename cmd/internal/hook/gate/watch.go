package gate

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	gatestore "github.com/glidepath/glidepath/cmd/internal/gate/store"
	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
)

// One process waits for all the steps that a client holds. It changes nothing:
// it ends when the outcome of a step would differ, and the mod then sends a message.
const (
	watchTick = time.Second
	// The client ends a mod's program after ten minutes.
	watchLife = 9 * time.Minute
)

// A watchReply wakes the mod.
type watchReply struct {
	// Said is the last line that an unattended user was given, for the next watch to start from.
	Said string `json:"said,omitempty"`
}

func (h *handler) watch() error {
	reply := watchReply{Said: h.Payload.Get("watch.said").Str}
	var last usage.Waiting
	// It counts ticks and reads the clock anew at each, so a suspend cannot make it oversleep.
	for range watchLife / watchTick {
		time.Sleep(watchTick)
		// Nobody reads this once the client has been killed.
		if _, err := io.WriteString(h.Env.Out, " "); err != nil {
			return gatestore.WriteClient(h.account(), h.process(), gatestore.Client{})
		}
		if h.removed() {
			break
		}
		// The config and the login can change at any time.
		h.Config, h.store = config.Load(h.Env), nil
		pending, changed := h.look()
		// Agents reach the line one by one, so the line is said once their number has settled.
		if pending.Waiting == last || changed {
			h.sayWaiting(pending, &reply.Said)
		}
		if changed {
			break
		}
		last = pending.Waiting
	}
	return json.NewEncoder(h.Env.Out).Encode(reply)
}

// removed reports whether the program or the plugin has been removed.
func (h *handler) removed() bool {
	program, _ := h.Env.Executable()
	paths := []string{program}
	if root := h.Env.Getenv("CLAUDE_PLUGIN_ROOT"); root != "" {
		paths = append(paths, filepath.Join(root, "hooks", "hooks.json"))
	}
	return slices.ContainsFunc(paths, func(path string) bool {
		_, err := os.Stat(path)
		return path != "" && errors.Is(err, fs.ErrNotExist)
	})
}

// look returns the client's pending steps, and whether any of them would now have another outcome.
func (h *handler) look() (pending gatestore.Client, changed bool) {
	snap := h.snapshot(usage.Query{}) // this also keeps the polls going
	pending = gatestore.ReadClient(h.store, h.process())
	if len(pending.Steps) == 0 || gatestore.TouchClient(h.store, h.process()) != nil {
		return pending, true
	}
	s := gatestore.Load(h.Env, h.Config, h.store, snap)
	s.Book.Prune(snap.Now)
	s.InFlight, s.Process = pending.InFlight+gatestore.OthersInFlight(h.store, h.process()), h.process()
	if id := h.jobID(); id != "" {
		if job, err := gatestore.ReadJob(h.Env, id); err == nil {
			job.CatchUp(h.store, snap)
			s.Job = &job.Job
		}
	}
	for i, o := range s.Schedule(h.event.SessionID, pending.Steps) {
		if memo := pending.Steps[i].Memo; o.Verdict != memo.Verdict || o.Until.Sub(memo.Until).Abs() > time.Minute {
			return pending, true
		}
	}
	return pending, false
}

// sayWaiting tells a user who has no screen who waits, unless that is what was said last.
func (h *handler) sayWaiting(pending gatestore.Client, said *string) {
	id := h.jobID()
	job, err := gatestore.ReadJob(h.Env, id)
	line := waitingLine(pending, h.Env.Now(), "glidepath allow", job.HasOwnLine())
	if line == "" || line == *said || claudecode.Attended(h.Env) {
		return
	}
	*said = line
	if err != nil {
		h.tellUnattended(line)
		return
	}
	state.LogFault(h.Env, "gate", gatestore.UpdateJob(h.Env, id, func(job *gatestore.Job) { job.Lines = append(job.Lines, line) }))
}

// tellUnattended puts a line on the client's stderr, if it has no screen to show it on.
func (h *handler) tellUnattended(line string) {
	if claudecode.Attended(h.Env) {
		return
	}
	// The line is also in the client's own stream of events, and in `glidepath status`.
	if stderr, err := claudecode.Stderr(h.Env); err == nil {
		_, _ = io.WriteString(stderr, "glidepath: "+line+"\n")
		_ = stderr.Close()
	}
}
