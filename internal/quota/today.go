package quota

import (
	"strconv"
	"time"

	"github.com/glidepath/glidepath/internal/calendar"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage/config"
)

// Today is the local day's part of the weekly limit, in points of that limit.
type Today struct {
	// Start is the week's figure at the start of the day.
	Start float64
	// Used is what the week has risen by since then.
	Used float64
	// Allowance is what was left above the reserve at the start of the day, times
	// the day's share of the working time from then to the reset. It is 0 on a day off.
	Allowance float64
	// Next is when there is a new allowance: at the start of the next working
	// day, or at the reset if that comes first and on a working day.
	Next time.Time
}

// today returns nil if the week has not started, or its figure at the start of the day is unknown.
func (m *merged) today(week Reading, cfg config.Config, now time.Time) *Today {
	morning := calendar.DayStart(now, 0)
	start, known := m.Week.before(morning)
	if !known || !week.Started() || !week.SameWindow(m.Week.window()) {
		return nil
	}
	return &Today{
		Start:     start,
		Used:      denoise(m.Week.Counter.Used - start),
		Allowance: max(100-cfg.Hold.Keep-start, 0) * calendar.DayShare(cfg.Week, morning, week.ResetsAt),
		Next:      calendar.NextDay(cfg.Week, now, week.ResetsAt),
	}
}

// Over reports whether the day has taken more than its allowance, in the whole points that are shown.
func (t Today) Over() bool { return text.Whole(t.Used) > text.Whole(t.Allowance) }

// String gives what the day has taken and what it may take: "27 of 15".
func (t Today) String() string {
	return strconv.Itoa(text.Whole(t.Used)) + " of " + strconv.Itoa(text.Whole(t.Allowance))
}
