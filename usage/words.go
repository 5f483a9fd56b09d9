package usage

import (
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage/pace"
)

// String gives the limit's figures as every sentence about it has them:
//
//	5-hour limit 80% used, 60% of the window gone, resets 14:20 (in 2h00m)
func (l Limit) String() string {
	s := l.Key.Name() + " " + text.Percent(l.Used) + " used, "
	if l.Started() {
		s += text.Percent(l.Elapsed) + " of the window gone, resets " + l.clock.When(l.ResetsAt, l.now) + " (in " + text.Span(l.Left()) + ")"
	} else {
		s += "window not started"
	}
	if l.Stale || l.MayLag {
		s += ", as of " + text.Span(l.Age()) + " ago"
	}
	if l.MayLag {
		s += " and maybe higher by now"
	}
	return s
}

// Warning says when the limit is expected to run out: "runs out about 13:22", or
// for a week "runs out about Tuesday" or "runs out later today". It is "" outside
// orange and red, where such a forecast is wrong about as often as it is right.
func (l Limit) Warning() string {
	if l.Zone < pace.Orange {
		return ""
	}
	at, runsOut := l.RunsOut()
	switch {
	case !runsOut:
		return ""
	case l.Key == FiveHour:
		return "runs out about " + l.clock.When(at, l.now)
	case at.YearDay() == l.now.YearDay():
		return "runs out later today"
	}
	return "runs out about " + at.Weekday().String()
}

// Outlook says in a few words where the limit is heading: its Warning,
// "is spent", "has 20% left", "is being used too fast" or "is on pace".
func (l Limit) Outlook() string {
	// Bars this close look level, and an even pace is not too fast.
	const level = 5
	switch warning := l.Warning(); {
	case !l.Started():
		return "has not started"
	case l.Used >= 100:
		return "is spent"
	case warning != "":
		return warning
	case l.Zone == pace.Green:
		return "is on pace"
	case l.Used > l.Elapsed+level:
		return "is being used too fast"
	}
	return "has " + text.Percent(float64(100-text.Whole(l.Used))) + " left"
}
