package usage

import (
	"strconv"
	"time"

	"github.com/glidepath/glidepath/internal/calendar"
	"github.com/glidepath/glidepath/internal/text"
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
func (m *merged) today(week Limit, reserve float64) *Today {
	morning := calendar.DayStart(week.now, 0)
	start, known := m.Week.before(morning)
	if !known || !week.Started() || !week.SameWindow(m.Week.window()) {
		return nil
	}
	return &Today{
		Start:     start,
		Used:      denoise(m.Week.Counter.Used - start),
		Allowance: max(100-reserve-start, 0) * calendar.DayShare(week.week, morning, week.ResetsAt),
		Next:      calendar.NextDay(week.week, week.now, week.ResetsAt),
	}
}

// Over reports whether the day has taken more than its allowance, in the whole points that are shown.
func (t Today) Over() bool { return text.Whole(t.Used) > text.Whole(t.Allowance) }

// String gives what the day has taken and what it may take: "27 of 15".
func (t Today) String() string {
	return strconv.Itoa(text.Whole(t.Used)) + " of " + strconv.Itoa(text.Whole(t.Allowance))
}

// Expiring returns the points of the week that the forecast leaves unused, if they
// are a quarter of it or more and the reset is within a day. Otherwise it returns 0.
func (s Snapshot) Expiring() float64 {
	const quarter = 25
	week, _ := s.Limit(SevenDay)
	if !week.Started() || week.Left() > 24*time.Hour {
		return 0
	}
	if unused := 100 - week.Forecast(week.ResetsAt); text.Whole(unused) >= quarter {
		return unused
	}
	return 0
}
