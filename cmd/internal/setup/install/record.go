package install

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/tailscale/hujson"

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

// readRecord returns a record and its Before. One that is lost is empty.
// So is one that a newer glidepath wrote, for which there is an error too.
func readRecord(env host.Env, settings string) (r record, before *document, newer error) {
	r, err := state.Read[record](recordFile(env, settings))
	if state.IsNewer(err) {
		newer = err
	} else if errors.Is(err, state.ErrDamaged) {
		r.Before = backedUpStatusLine(env, settings)
	}
	before, err = parse(settings, r.Before)
	if err != nil {
		return record{}, new(document), newer
	}
	return r, before, newer
}

// backedUpStatusLine returns settings with the user's own status line, from the latest
// backup that tells of one. It stands in for a record that a power cut has damaged.
func backedUpStatusLine(env host.Env, settings string) string {
	for _, backup := range newest(state.In(env).Backups(), math.MaxInt, "*") {
		f, doc, err := readSettings(backup.path)
		if f.Path = settings; err != nil || !strings.HasSuffix(backup.Name(), backupName(f)) {
			continue
		}
		switch users, ours := self(env).statusLine(doc); {
		case !ours:
			return f.Text
		case users != "":
			return settingsWith(users)
		}
	}
	return ""
}

// settingsWith returns settings that hold nothing but a status line.
func settingsWith(command string) string {
	return fmt.Sprintf(`{"statusLine": {"type": "command", "command": %s}}`, []byte(hujson.String(command)))
}

func recordFile(env host.Env, settings string) state.File { return state.In(env).Install(settings) }
