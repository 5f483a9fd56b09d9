package tui

import (
	"slices"
	"time"

	"charm.land/bubbles/v2/viewport"

	"github.com/glidepath/glidepath/usage"
)

// A page is the model of one view.
type page interface {
	// view draws the page. What is more than height rows can be scrolled to.
	view(width, height int) string
	// bindings returns the page's own keys, which go before those of the whole dashboard.
	bindings() []binding
}

// common is what the root model shares with its pages.
type common struct {
	*styles
	source   Source
	viewport viewport.Model

	live Live
	// history and spend are nil while they load.
	history *History
	spend   *Spend
	// chosen is the limit that the arrow keys are on. With none, the binding limit is shown.
	chosen usage.Key
}

func (c *common) now() time.Time { return c.live.Snapshot.Now }

func (c *common) gateOpen() bool { return c.live.Gate.OpenUntil.After(c.now()) }

func (c *common) chosenLimit() (usage.Limit, bool) {
	snap := c.live.Snapshot
	if l, found := snap.Limit(c.chosen); found {
		return l, true
	}
	if l, found := snap.Binding(); found || len(snap.Limits) == 0 {
		return l, found
	}
	return snap.Limits[0], true
}

// spendLimits returns the limits whose points can be traced, and the chosen one
// of them. When a model's cap is chosen, that is the weekly limit.
func (c *common) spendLimits() (limits []usage.Limit, chosen usage.Limit) {
	wanted, _ := c.chosenLimit()
	for _, l := range c.live.Snapshot.Limits {
		if l.Key.IsCap() {
			continue
		}
		limits = append(limits, l)
		if chosen.Key != wanted.Key {
			chosen = l
		}
	}
	return limits, chosen
}

func (c *common) gauge(l usage.Limit) gauge {
	g := gauge{styles: c.styles, Limit: l, now: c.now(), reserved: c.live.Gate.Reserved[l.Key]}
	if week, _ := c.live.Snapshot.Limit(usage.SevenDay); week.Used >= 100 {
		g.spentWeek = &week
	}
	return g
}

func (c *common) chart(l usage.Limit) chart {
	var trail []usage.Reading
	if c.history != nil {
		trail = slices.DeleteFunc(slices.Clone(c.history.Trails[l.Key]), func(r usage.Reading) bool { return !r.SameWindow(l.Reading) })
	}
	return chart{styles: c.styles, limit: l, now: c.now(), trail: append(trail, l.Reading)}
}
