package machines

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/text"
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
	Sharing  Sharing   `json:"sharing,omitzero"`
	// Trouble is why the last pass failed, or "", and Hint is what to try then.
	Trouble string `json:"trouble,omitempty"`
	Hint    string `json:"hint,omitempty"`
}

// Machine is a name in the shared folder. Machines of one name count as one.
type Machine struct {
	Name string `json:"name"`
	// Heard is when it wrote the newest of its files that have arrived, by its own clock.
	Heard time.Time `json:"heard"`
	This  bool      `json:"this,omitempty"`
	Clock Clock     `json:"clock,omitzero"`
}

// Sharing names this machine's accounts.
type Sharing struct {
	// Shared go into the folder, and Kept do not.
	Shared []string `json:"shared,omitempty"`
	Kept   []string `json:"kept,omitempty"`
	// Unnamed are those of Shared that Claude Code does not name.
	Unnamed []string `json:"unnamed,omitempty"`
	// Unmatched has a sentence for each item of sync.accounts that shares nothing.
	Unmatched []string `json:"unmatched,omitempty"`
}

// Summary says which accounts are shared and which are not, in a sentence each.
func (s Sharing) Summary() (sentences []string) {
	if s.Shared != nil {
		sentences = append(sentences, "Shared from here: "+strings.Join(s.Shared, ", ")+".")
	}
	if s.Kept != nil {
		sentences = append(sentences, "Not shared: "+strings.Join(s.Kept, ", ")+". The key sync.accounts lists the accounts to share.")
	}
	for _, name := range s.Unnamed {
		sentences = append(sentences, "Claude Code does not name the account of "+name+", so it is never matched with another machine's. /login names it.")
	}
	return sentences
}

// Skipped is a file in the shared folder that could not be used.
type Skipped struct {
	// File is the path within the folder.
	File   string `json:"file"`
	Reason string `json:"reason"`
	// Newer is set if the file's format is newer than this program's.
	Newer bool `json:"newer,omitempty"`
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

// Print lists the machines, the accounts, and the files that were skipped.
func (s Status) Print(env host.Env) {
	fmt.Fprintln(env.Out, "Synced with", text.Clean(env.Tilde(s.Dir)))
	width := 0
	for _, m := range s.Machines {
		width = max(width, text.Width(m.Name))
	}
	for _, m := range s.Machines {
		heard := "last heard from %s ago"
		if m.This {
			heard = "this machine; last wrote %s ago"
		}
		fmt.Fprintf(env.Out, "  %s  "+heard+"\n", text.Pad(m.Name, width), text.Span(env.Now().Sub(m.Heard)))
	}
	if !slices.ContainsFunc(s.Machines, func(m Machine) bool { return !m.This }) {
		fmt.Fprintln(env.Out, "No machine of another name has written there yet.")
	}
	for _, sentence := range s.Sharing.Summary() {
		fmt.Fprintln(env.Out, sentence)
	}
	for _, trouble := range s.Sharing.Unmatched {
		fmt.Fprintln(env.Err, "warning:", trouble)
	}
	for _, m := range s.Machines {
		if trouble := m.ClockTrouble(env.Now()); trouble != "" {
			fmt.Fprintln(env.Err, "warning:", trouble)
		}
	}
	for _, skipped := range s.Skipped {
		fmt.Fprintf(env.Out, "Skipped %s: %s\n", skipped.File, skipped.Reason)
	}
}

// folderPath returns the shared folder, or "". A relative path starts at the home folder.
func folderPath(env host.Env, cfg config.Config) string {
	if cfg.Sync.Dir == "" {
		return ""
	}
	return env.Resolve(cfg.Sync.Dir, env.Home())
}
