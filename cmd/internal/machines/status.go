package machines

import (
	"time"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/usage/config"
)

// Status is how the last pass went. Its texts are safe to print.
type Status struct {
	// Dir is the shared folder, or "" while sync is off.
	Dir string `json:"dir"`
	// Found is set once a pass has found the folder.
	Found bool `json:"found,omitempty"`
	// Machines are all that were ever heard from, this one too, in order of name.
	Machines []Machine `json:"machines,omitempty"`
	Skipped  []Skipped `json:"skipped,omitempty"`
	// Trouble is why the last pass failed, or "", and Hint is what to try then.
	Trouble string `json:"trouble,omitempty"`
	Hint    string `json:"hint,omitempty"`
}

// Machine is one writer in the shared folder. Two can have the same name.
type Machine struct {
	Name string `json:"name"`
	// Heard is when it wrote the newest of its files that have arrived, by its own clock.
	Heard time.Time `json:"heard"`
	This  bool      `json:"this,omitempty"`
}

// Skipped is a file in the shared folder that could not be used.
type Skipped struct {
	// File is the path within the folder.
	File   string `json:"file"`
	Reason string `json:"reason"`
}

// LastStatus returns the outcome of the last pass over the configured folder. It
// does not touch that folder, so it cannot hang.
func LastStatus(env host.Env, cfg config.Config) Status {
	dir := folderPath(env, cfg)
	if last, _ := state.Read[Status](state.In(env).Sync()); last.Dir == dir {
		return last
	}
	return Status{Dir: dir}
}

// folderPath returns the shared folder, or "". A relative path starts at the home folder.
func folderPath(env host.Env, cfg config.Config) string {
	if cfg.Sync.Dir == "" {
		return ""
	}
	return env.Resolve(cfg.Sync.Dir, env.Home())
}
