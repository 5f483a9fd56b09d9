package scope

import (
	"fmt"
	"io"
	"time"

	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage/bar"
	"github.com/glidepath/glidepath/usage/theme"
)

// A scan that is over sooner than this shows no progress.
const progressDelay = 200 * time.Millisecond

// progress is one row on a terminal, redrawn in place.
type progress struct {
	out   io.Writer
	look  theme.Look
	width int
	now   func() time.Time
	next  time.Time
	drawn bool
}

func (p *progress) draw(done, total int64) {
	row := "waiting for another glidepath that is reading transcripts"
	if total > 0 {
		if p.now().Before(p.next) {
			return
		}
		share := 100 * float64(done) / float64(total)
		row = fmt.Sprintf("reading transcripts %s %s of %d MB", bar.Thin(share, 20, theme.Accent, p.look), text.Percent(share), total/1e6)
	}
	if p.width > 0 {
		row = text.Truncate(row, p.width-1, "")
	}
	fmt.Fprint(p.out, "\r", row, "\x1b[K")
	p.drawn, p.next = true, p.now().Add(progressDelay/2)
}

func (p *progress) clear() {
	if p.drawn {
		fmt.Fprint(p.out, "\r\x1b[K")
		p.drawn = false
	}
}
