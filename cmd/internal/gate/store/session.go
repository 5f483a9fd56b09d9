package store

import (
	"path/filepath"
	"reflect"
	"slices"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/usage/config"
)

// Session is what the person has told the gate about one session. Most sessions have no file.
type Session struct {
	Override policy.Override `json:"override,omitzero"`
	// Spare is nil until /glidepath-spare is typed, and then outranks hold.spare.
	Spare *bool `json:"spare,omitempty"`
	// TypedAtReserve is set if the reserve was reached when they began the present
	// turn, and TypedWithoutReading while no reading has said whether it was.
	TypedAtReserve      bool `json:"typed_at_reserve,omitempty"`
	TypedWithoutReading bool `json:"typed_unread,omitempty"`
}

// ReadSession returns what is stored of the session with an id.
func ReadSession(env host.Env, id string) Session {
	s, _ := state.Read[Session](state.In(env).SessionFile(id, "gate"))
	return s
}

// ChangeSession changes what is stored of a session. Its changes come from one
// person and from one message at a time, so it takes no lock.
func ChangeSession(env host.Env, id string, change func(*Session)) error {
	before := ReadSession(env, id)
	after := before
	if change(&after); reflect.DeepEqual(before, after) {
		return nil
	}
	return state.Write(state.In(env).SessionFile(id, "gate"), after)
}

// SetOverride lets one session's work through for a time from now on. With 0 it ends that.
func SetOverride(env host.Env, id string, d time.Duration) error {
	now := env.Now().UTC()
	return ChangeSession(env, id, func(s *Session) { s.Override = policy.Override{From: now, Until: now.Add(d)} })
}

// SetSpare says whether a session is spare work, and ends its override.
func SetSpare(env host.Env, id string, spare bool) error {
	return ChangeSession(env, id, func(s *Session) { s.Spare, s.Override = &spare, policy.Override{} })
}

// IsSpare reports whether the session, which works in dir, is spare work.
func (s Session) IsSpare(env host.Env, cfg config.Config, dir string) bool {
	if s.Spare != nil {
		return *s.Spare
	}
	return slices.ContainsFunc(cfg.Hold.Spare, func(folder string) bool {
		// The client gives a folder with its links resolved, and people type it as they see it.
		relative, err := filepath.Rel(withoutLinks(env.Resolve(folder, env.Home())), withoutLinks(dir))
		return folder != "" && err == nil && filepath.IsLocal(relative)
	})
}

func withoutLinks(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}
