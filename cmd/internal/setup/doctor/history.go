package doctor

import (
	"fmt"
	"time"

	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/text"
)

// checkHistory repairs each account's history, and says what damage has cost. An undamaged one gets no row.
func (c *checker) checkHistory() {
	const recent = 7 * 24 * time.Hour
	now := c.env.Now()
	for i, store := range c.store.All() {
		history, whose := store.Dir().KeptHistory(), "it"
		if i > 0 {
			whose = "that of " + c.scrub(store.Account.Name)
		}
		if _, err := history.Check(0, now); err != nil {
			if !state.IsNewer(err) { // checkState names those
				c.warn("history", whose+" cannot be checked: "+c.scrub(err.Error()), "make the state folder writable, and see that its disk has room")
			}
			continue
		}
		damage, _ := state.Read[state.Damage](history.Damage)
		what := whose + " was damaged, and was repaired " + c.ago(damage.RepairedAt)
		isRecent := now.Sub(damage.RepairedAt) <= recent
		switch {
		case len(damage.Gaps) > 0 && isRecent:
			c.warn("history", what+"; "+c.describeGaps(damage.Gaps, now), "if this comes again, check the disk; points in that time are shared out less exactly")
		case len(damage.Gaps) > 0:
			c.note("history", what+"; "+c.describeGaps(damage.Gaps, now))
		case isRecent:
			c.note("history", what+"; no reading is missing")
		}
	}
}

func (c *checker) describeGaps(gaps []state.Gap, now time.Time) string {
	last := gaps[len(gaps)-1]
	span := "before " + text.Clock(c.cfg.Clock).When(last.To, now)
	if !last.From.IsZero() {
		span = fmt.Sprintf("between %s and %s", text.Clock(c.cfg.Clock).When(last.From, now), text.Clock(c.cfg.Clock).When(last.To, now))
	}
	if len(gaps) > 1 {
		span += ", and at " + text.Count(len(gaps)-1, "other time") + ","
	}
	return "readings " + span + " may be missing"
}
