package ledger

import (
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/state"
)

// CheckVersion returns a state.NewerError if a newer glidepath wrote the ledger. It changes nothing.
func CheckVersion(env host.Env) (newer error) {
	file := state.In(env).Ledger()
	// A ledger that is missing or damaged is made anew by the next update.
	_ = use(file.Path, func(d *db) error {
		if found := int(d.number("PRAGMA user_version")); found > file.Version {
			newer = state.NewerError{File: file, Found: found}
		}
		return nil
	})
	return newer
}
