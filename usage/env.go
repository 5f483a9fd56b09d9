package usage

import (
	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/usage/config"
)

// Env is what glidepath takes from the machine: streams, clock and environment.
// Get one from System, and replace the fields that should differ.
type Env = host.Env

// Status is what Claude Code hands a status line.
type Status = claudecode.Status

// Event is what Claude Code hands a hook.
type Event = claudecode.Event

// System returns the real machine, for a program other than glidepath. Nothing
// that is given this Env starts the calling program in place of glidepath. The
// error is about GLIDEPATH_NOW, and the Env then runs on the real clock.
func System() (Env, error) {
	env, err := host.System()
	env.IsGlidepath = false
	return env, err
}

// Current returns the user's own budget, as glidepath last stored it, judged by
// the user's config. It writes nothing, starts nothing and uses no network.
//
// An error means that the stored readings are there but cannot be read. Where
// there are none, the Snapshot has no Limits and its zone is unknown.
func Current() (Snapshot, error) {
	env, err := System()
	if err != nil {
		return Snapshot{}, err
	}
	snap := Open(env, config.Current()).Read(Query{})
	return snap, snap.StateErr
}

// ParseStatus reads a status line's payload. A field that is missing or of the wrong type stays zero.
func ParseStatus(payload []byte) Status { return claudecode.ParseStatus(gjson.ParseBytes(payload)) }

// ParseEvent reads a hook's payload. A field that is missing or of the wrong type stays zero.
func ParseEvent(payload []byte) Event { return claudecode.ParseEvent(gjson.ParseBytes(payload)) }
