package usage

import (
	"time"

	"github.com/glidepath/glidepath/internal/text"
)

// ReleaseCommand is the slash command that lets waiting agents go on.
const ReleaseCommand = "/glidepath-go"

// Waiting is the work that waits for a limit to reset. The zero Waiting is none.
type Waiting struct {
	// Agents counts the threads that wait, of every session on this machine.
	Agents int
	// Until is when the last of them goes on.
	Until time.Time
}

// Sentence says who waits, in now's time zone: "3 agents wait until 14:20".
func (w Waiting) Sentence(now time.Time) string {
	verb := " wait until "
	if w.Agents == 1 {
		verb = " waits until "
	}
	return text.Count(w.Agents, "agent") + verb + text.Clock(w.Until, now)
}
