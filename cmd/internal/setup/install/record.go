package install

import (
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/state"
)

// A record is what uninstall cannot tell from a settings file itself. Without
// one, it still removes all that is glidepath's.
type record struct {
	// Before is the file's text when install took the status line, and Made says
	// that there was no file.
	Before string `json:"before"`
	Made   bool   `json:"made,omitempty"`
	// Above is the command that install put above the status line.
	Above *string `json:"above"`
}

// readRecord returns a record and its Before. One that is lost or damaged is
// empty. So is one that a newer glidepath wrote, for which there is an error too.
func readRecord(env host.Env, settings string) (r record, before *document, newer error) {
	r, err := state.Read[record](recordFile(env, settings))
	if state.IsNewer(err) {
		newer = err
	}
	before, err = parse(settings, r.Before)
	if err != nil {
		return record{}, new(document), newer
	}
	return r, before, newer
}

func recordFile(env host.Env, settings string) state.File { return state.In(env).Install(settings) }
