package store

import (
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/usage"
)

const (
	// Requests that a client reported this long ago have ended, or the client has.
	inFlightLife = 2 * time.Minute
	// A waiting client's file is touched every second. After this long without, the client is gone.
	closedAfter = 30 * time.Second
)

// Client is what the mod in one client process has pending and in flight. Far from
// a line it has no file. If the client ends while work waits, the file stays as
// the record of unfinished work.
type Client struct {
	Session string `json:"session,omitempty"`
	Dir     string `json:"dir,omitempty"`
	InJob   bool   `json:"in_job,omitempty"`

	InFlight int           `json:"in_flight,omitempty"`
	Steps    []policy.Step `json:"steps,omitempty"`

	// Waiting is read by package quota, for every view.
	Waiting quota.Waiting `json:"waiting,omitzero"`
	Since   time.Time     `json:"since,omitzero"`
	// Reason and Firm are those of the decision whose wait ends last.
	Reason string `json:"reason,omitempty"`
	Firm   bool   `json:"firm,omitempty"`
	// Closed is set by Waits for a client that is gone.
	Closed bool `json:"-"`
	// SeenAt is set by Waits to when the client was last there.
	SeenAt time.Time `json:"-"`
}

// Add keeps a step that a decision has left pending.
func (c *Client) Add(d policy.Decision, now time.Time) {
	step := d.Pending(now)
	c.Steps = append(c.Steps, step)
	if d.Verdict != policy.Wait {
		return
	}
	c.Waiting.Agents++
	if step.IsMain() {
		c.Waiting.Turns++
	}
	if d.Until.After(c.Waiting.Until) {
		c.Waiting.Until, c.Reason, c.Firm = d.Until, d.Reason, d.Firm
	}
	if c.Since.IsZero() || step.Since.Before(c.Since) {
		c.Since = step.Since
	}
}

// Recall returns steps with their last decisions, which the mod does not keep.
func (c Client) Recall(steps []policy.Step) []policy.Step {
	last := make(map[string]policy.Step, len(c.Steps))
	for _, step := range c.Steps {
		last[step.ID] = step
	}
	steps = slices.Clone(steps)
	for i := range steps {
		step := &steps[i]
		step.Verdict, step.Since, step.Until = last[step.ID].Verdict, last[step.ID].Since, last[step.ID].Until
	}
	return steps
}

func clientFile(account *usage.Store, process string) state.File {
	return account.Dir().Client(state.Name(process) + ".json")
}

// ReadClient returns what was last stored of a client process. The hook's has no name, and nothing.
func ReadClient(account *usage.Store, process string) (c Client) {
	if process != "" {
		c, _ = state.Read[Client](clientFile(account, process))
	}
	return c
}

// WriteClient stores a client's state, or removes its file if there is none to store.
func WriteClient(account *usage.Store, process string, c Client) error {
	if c.InFlight == 0 && len(c.Steps) == 0 {
		return state.Remove(clientFile(account, process))
	}
	return state.Write(clientFile(account, process), c)
}

// TouchClient shows that a client is still there.
func TouchClient(env host.Env, account *usage.Store, process string) error {
	return os.Chtimes(clientFile(account, process).Path, time.Time{}, env.RealNow())
}

// CloseClient notes that a client has ended. A job keeps its own record of unfinished work.
func CloseClient(env host.Env, account *usage.Store, process string) error {
	c, file := ReadClient(account, process), clientFile(account, process)
	if c.Waiting.Agents == 0 || c.InJob {
		return state.Remove(file)
	}
	c.InFlight, c.Steps = 0, nil
	return errors.Join(state.Write(file, c), os.Chtimes(file.Path, time.Time{}, env.RealNow().Add(-closedAfter)))
}

// eachClient calls do with each client's file, and with how long ago that was touched.
func eachClient(env host.Env, account *usage.Store, do func(file state.File, age time.Duration)) {
	entries, _ := os.ReadDir(account.Dir().Clients())
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && strings.HasSuffix(entry.Name(), ".json") {
			do(account.Dir().Client(entry.Name()), env.RealNow().Sub(info.ModTime()).Abs())
		}
	}
}

// OthersInFlight counts the requests that the account's other clients have under way.
func OthersInFlight(env host.Env, account *usage.Store, process string) (requests int) {
	own := clientFile(account, process)
	eachClient(env, account, func(file state.File, age time.Duration) {
		if file != own && age <= inFlightLife {
			c, _ := state.Read[Client](file)
			requests += c.InFlight
		}
	})
	return requests
}

// Waits returns the clients in which work waits, and those outside jobs that ended while it did.
func Waits(env host.Env, account *usage.Store) (waits []Client) {
	eachClient(env, account, func(file state.File, age time.Duration) {
		c, _ := state.Read[Client](file)
		c.SeenAt = env.Now().Add(-age).UTC()
		if c.Closed = age >= closedAfter; c.Waiting.Agents > 0 && c.Session != "" && (!c.Closed || !c.InJob) {
			waits = append(waits, c)
		}
	})
	return waits
}

// Dismiss forgets the work that a session left unfinished, and whatever killed clients had in flight.
func Dismiss(env host.Env, account *usage.Store, session string) (err error) {
	eachClient(env, account, func(file state.File, age time.Duration) {
		if age < closedAfter {
			return
		}
		if c, _ := state.Read[Client](file); c.Session == session || age > inFlightLife && c.Waiting.Agents == 0 {
			err = errors.Join(err, state.Remove(file))
		}
	})
	return err
}
