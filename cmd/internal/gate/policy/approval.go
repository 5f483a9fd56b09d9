package policy

import (
	"slices"
	"time"

	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/pace"
)

const (
	// A yes holds until used + reserved has grown by this many points.
	approvalPoints = 5
	// No event reports a no, so questions are dropped by age and by number.
	questionLife = 12 * time.Hour
	maxQuestions = 100
)

// Question is a call that the user was asked about.
type Question struct {
	Call  string    `json:"call"`
	Index int       `json:"index,omitempty"`
	At    time.Time `json:"at"`
	// Limits are those that asked, each with its severity.
	Limits map[usage.Key]int `json:"limits,omitempty"`
	// Declined is set where the plugin has heard a no.
	Declined bool `json:"declined,omitempty"`
}

// Approval is a yes, which covers further agents on one limit.
type Approval struct {
	// Window names the limit and its window.
	Window usage.Reading `json:"window"`
	At     time.Time     `json:"at"`
	// Ceiling is the used + reserved at which it ends.
	Ceiling float64 `json:"ceiling"`
	// Severity is that of the question. A more severe one is asked anew.
	Severity int `json:"gravity,omitempty"`
}

// Until returns when the approval ends at the latest.
func (a Approval) Until() time.Time {
	if a.Window.Key == usage.FiveHour {
		return a.At.Add(time.Hour)
	}
	return a.At.Add(24 * time.Hour)
}

func (a Approval) current(now time.Time) bool {
	return now.Before(a.Until()) && a.At.Sub(now) < time.Minute // else the clock was set back
}

// severity is 0 for orange, 1 for a sum that is red and 2 for a reading that is.
func (s Sum) severity() int {
	switch pace.Red {
	case s.Limit.Zone:
		return 2
	case s.After().Zone:
		return 1
	}
	return 0
}

// Approval returns the yes that is in force on a limit, if there is one.
func (b Book) Approval(l usage.Limit, now time.Time) (Approval, bool) {
	for _, a := range b.Approvals {
		if a.Window.SameWindow(l.Reading) && a.current(now) {
			return a, true
		}
	}
	return Approval{}, false
}

func (b Book) approves(sum Sum, now time.Time) bool {
	a, found := b.Approval(sum.Limit, now)
	beforeLast := sum.After().Used - sum.Each.Points
	return found && sum.severity() <= a.Severity && beforeLast < a.Ceiling-noise
}

// declined reports whether the user has said no to an agent of a workflow.
func (b *Book) declined(call string) bool {
	return slices.ContainsFunc(b.Questions, func(q Question) bool { return q.Call == call && q.Declined })
}

func (b *Book) question(call string, index int) int {
	return slices.IndexFunc(b.Questions, func(q Question) bool { return q.Call == call && q.Index == index })
}

func (b *Book) forget(call string, index int) {
	if i := b.question(call, index); i >= 0 {
		b.Questions = slices.Delete(b.Questions, i, i+1)
	}
}

// note records a question in place of any earlier one about the same call.
func (b *Book) note(q Question) {
	b.forget(q.Call, q.Index)
	b.Questions = append(b.Questions[max(len(b.Questions)+1-maxQuestions, 0):], q)
}

// approve takes a call that runs as a yes, if it was asked about. The call has
// reserved by now, so the five points come on top of it.
func (s *State) approve(call string, index int) {
	b := &s.Book
	i := b.question(call, index)
	if i < 0 || b.Questions[i].Declined {
		return
	}
	for _, l := range s.Snapshot.Limits {
		if severity, asked := b.Questions[i].Limits[l.Key]; asked {
			b.Approvals = append(slices.DeleteFunc(b.Approvals, func(a Approval) bool { return a.Window.Key == l.Key }),
				Approval{l.Reading, s.Snapshot.Now.UTC(), l.Used + s.Reserved(l) + approvalPoints, severity})
		}
	}
	b.Questions = slices.Delete(b.Questions, i, i+1)
}
