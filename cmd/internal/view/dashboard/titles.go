package dashboard

import (
	"sync"
	"time"

	"github.com/glidepath/glidepath/transcript"
)

// titleCache holds the sessions' titles. One costs a read of both ends of a
// transcript, which changes with every reply, so a title is kept for a while.
type titleCache struct {
	mu        sync.Mutex
	bySession map[string]title
}

type title struct {
	text, transcript string
	stamp            stamp
	readAt           time.Time
}

func (c *titleCache) of(configDir, session string, now time.Time) string {
	const lifetime = 20 * time.Second
	c.mu.Lock()
	defer c.mu.Unlock()
	t := c.bySession[session]
	if t.transcript == "" { // The client writes it with the first prompt.
		t.transcript = transcript.Locate(configDir, session)
	}
	if latest := stampOf(t.transcript); latest != t.stamp && (t.text == "" || now.Sub(t.readAt).Abs() >= lifetime) {
		t.text, _ = transcript.Title(t.transcript) // Without one, the row gets a stand-in.
		t.stamp, t.readAt = latest, now
	}
	if c.bySession == nil {
		c.bySession = map[string]title{}
	}
	c.bySession[session] = t
	return t.text
}
