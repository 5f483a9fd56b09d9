package doctor

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/glidepath/glidepath/cmd/internal/ledger"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/text"
)

// checkLedger reads all of the ledger, which repairs it if it is damaged, and says what is missing.
func (c *checker) checkLedger() {
	const check = "ledger"
	now, requests := c.env.Now(), ledger.New(c.env, c.cfg, c.store)
	requests.Warn = func(err error) { c.note(check, c.scrub(err.Error())) }
	health, err := requests.Check()
	switch missing := health.Missing.Sentence(text.Clock(c.cfg.Clock), now); {
	case state.IsNewer(err):
		c.fail(check, c.scrub(err.Error()), "upgrade glidepath; until then it leaves the file alone, and makes no reports")
	case err != nil:
		c.fail(check, c.scrub(err.Error()), "see that the file can be read and written, and that its disk has room")
	case missing != "":
		cure := "if you have a backup of ledger.db, put it beside that file as ledger.db.damaged-99, or put the old transcripts back"
		if file := health.Missing.Uncounted; file != "" {
			cure += "; deleting " + filepath.Base(file) + " ends the notice about it"
		}
		c.warn(check, c.scrub(missing), cure)
	case health.Requests > 0:
		what := text.Count(int(health.Requests), "request") + ", none missing"
		if !health.Copied.IsZero() {
			what += "; copied " + text.Span(now.Sub(health.Copied).Abs()) + " ago"
		}
		c.pass(check, what)
	}
	var names []string
	for _, path := range health.SetAside {
		names = append(names, filepath.Base(path))
	}
	if err == nil && names != nil {
		c.note(check, fmt.Sprintf("all that can be read of %s has been taken in, so you may delete that", strings.Join(names, ", ")))
	}
}
