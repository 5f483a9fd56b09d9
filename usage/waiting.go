package usage

import (
	"time"

	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/text"
)

// ReleaseCommand is the slash command that lets waiting agents go on.
const ReleaseCommand = "/glidepath-go"

// Waiting is the work that waits for a limit to reset. The zero Waiting is none.
type Waiting struct {
	// Agents counts the threads that wait, of every session on this machine.
	Agents int `json:"agents"`
	// Until is when the last of them goes on.
	Until time.Time `json:"until,omitzero"`
}

// Sentence says who waits, in now's time zone: "3 agents wait until 14:20".
func (w Waiting) Sentence(now time.Time) string {
	verb := " wait until "
	if w.Agents == 1 {
		verb = " waits until "
	}
	return text.Count(w.Agents, "agent") + verb + text.Clock(w.Until, now)
}

// The process that waits for a session touches its file every second, so the
// file of a session that was killed soon stops counting.
const waitingLife = 5 * time.Second

// waiting adds up what the account's sessions have waiting.
func (s *Store) waiting(now time.Time) (all Waiting) {
	for _, name := range state.TouchedWithin(s.Dir().Clients(), waitingLife) {
		client, _ := state.Read[struct {
			Waiting Waiting `json:"waiting"`
		}](s.Dir().Client(name))
		if w := client.Waiting; w.Until.After(now) {
			all.Agents += w.Agents
			if w.Until.After(all.Until) {
				all.Until = w.Until
			}
		}
	}
	return all
}
