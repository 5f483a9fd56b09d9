package policy

import (
	"slices"
	"time"

	"github.com/glidepath/glidepath/internal/rise"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/pace"
)

const (
	approvalLife = 24 * time.Hour
	// No hook reports a no, so questions are dropped by age and by number.
	questionLife = 12 * time.Hour
	maxQuestions = 100
)

// Question is a call that the person is asked about. The hook stores it, since
// it learns of a yes only when the call runs.
type Question struct {
	Call string    `json:"call"`
	At   time.Time `json:"at"`
	// Limits are those that asked, each with its severity.
	Limits map[usage.Key]int `json:"limits,omitempty"`
}

// Approval is a yes. It covers further agents on one limit until the zone turns
// red or the limit resets, and for a day at most.
type Approval struct {
	// Window is the limit's reading at the time.
	Window usage.Reading `json:"window"`
	At     time.Time     `json:"at"`
	// Severity is that of the question. A more severe one is asked anew.
	Severity int `json:"severity,omitempty"`
}

// Until returns when the approval ends at the latest.
func (a Approval) Until() time.Time {
	if end := a.At.Add(approvalLife); a.Window.ResetsAt.IsZero() || end.Before(a.Window.ResetsAt) {
		return end
	}
	return a.Window.ResetsAt
}

// isCurrent is false for an approval from before the clock was set back, too.
func (a Approval) isCurrent(now time.Time) bool {
	return now.Sub(a.At) < approvalLife && a.At.Sub(now) < time.Minute
}

// severity is 2 for a reading that is red, 1 if it is red with more points, and otherwise 0.
func severity(l usage.Limit, more float64) int {
	switch pace.Red {
	case l.Zone:
		return 2
	case l.Plus(more).Zone:
		return 1
	}
	return 0
}

// Approval returns the yes that covers a limit with more points used, if there is one.
func (s State) Approval(l usage.Limit, more float64) (Approval, bool) {
	for _, a := range s.Approvals {
		if l.Continues(a.Window) && !rise.IsFall(a.Window.Used, l.Used) && a.isCurrent(s.Snapshot.Now) && severity(l, more) <= a.Severity {
			return a, true
		}
	}
	return Approval{}, false
}

// approves lets a yes cover the agent that takes the sum into red, and none after it.
func (s State) approves(sum Sum) bool {
	_, found := s.Approval(sum.Limit, sum.Reserved+sum.Cost-sum.Each.Points)
	return found
}

func (d Decision) question(now time.Time) Question {
	q := Question{Call: d.Step.Call, At: now.UTC(), Limits: map[usage.Key]int{}}
	for _, sum := range d.Sums {
		if sum.Verdict.Blocks() {
			q.Limits[sum.Limit.Key] = severity(sum.Limit, sum.Reserved+sum.Cost)
		}
	}
	return q
}

// noteQuestion stores a question in place of any earlier one about the same call.
func (s *State) noteQuestion(q Question) {
	s.takeQuestion(q.Call)
	s.Questions = append(s.Questions[max(len(s.Questions)+1-maxQuestions, 0):], q)
}

// takeQuestion removes the question about a call, and returns it.
func (s *State) takeQuestion(call string) (q Question, found bool) {
	i := slices.IndexFunc(s.Questions, func(q Question) bool { return q.Call == call })
	if i < 0 {
		return q, false
	}
	q = s.Questions[i]
	s.Questions = slices.Delete(s.Questions, i, i+1)
	return q, true
}

// approve records a yes to a question.
func (s *State) approve(q Question) {
	for _, l := range s.Snapshot.Limits {
		if severity, asked := q.Limits[l.Key]; asked {
			s.Approvals = append(slices.DeleteFunc(s.Approvals, func(a Approval) bool { return a.Window.Key == l.Key }),
				Approval{l.Reading, s.Snapshot.Now.UTC(), severity})
		}
	}
}
