package quota

import (
	"time"

	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/text"
)

// Waiting is the work that waits at a line. The zero Waiting is none.
type Waiting struct {
	// Agents counts the threads that wait, of every session on this machine.
	Agents int `json:"agents"`
	// Turns is how many of them are a session's main turn.
	Turns int `json:"turns,omitempty"`
	// Until is when the last of them goes on.
	Until time.Time `json:"until,omitzero"`

	clock text.Clock
}

// On returns w with the clock that Sentence uses. A Waiting that is read from a
// client's file needs this, and one in a snapshot has it already.
func (w Waiting) On(clock text.Clock) Waiting {
	w.clock = clock
	return w
}

// Sentence says who waits, in now's time zone: "3 agents wait until 14:20".
func (w Waiting) Sentence(now time.Time) string {
	verb := " wait until "
	if w.Agents == 1 {
		verb = " waits until "
	}
	who := text.Count(w.Agents, "agent")
	if w.Turns > 0 {
		who = text.Count(w.Turns, "turn")
	}
	if w.Turns > 0 && w.Agents > w.Turns {
		who += " and " + text.Count(w.Agents-w.Turns, "agent")
	}
	return who + verb + w.clock.When(w.Until, now)
}

// The process that waits for a session touches its file every second, so the
// file of a session that was killed soon stops counting.
const waitingLife = 5 * time.Second

// waiting adds up what the account's sessions have waiting.
func (s *Store) waiting(now time.Time) (all Waiting) {
	for _, name := range state.TouchedWithin(s.env, s.Dir().Clients(), waitingLife) {
		client, _ := state.Read[struct {
			Waiting Waiting `json:"waiting"`
		}](s.Dir().Client(name))
		if w := client.Waiting; w.Until.After(now) {
			all.Agents, all.Turns, all.clock = all.Agents+w.Agents, all.Turns+w.Turns, text.Clock(s.cfg.Clock)
			if w.Until.After(all.Until) {
				all.Until = w.Until
			}
		}
	}
	return all
}
