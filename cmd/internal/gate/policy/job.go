package policy

import (
	"fmt"
	"slices"
	"time"

	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
)

const (
	// A session whose conversation has been stopped this often is being prompted in a loop.
	maxStops = 10
	// LateWait is how long a stopped job's sessions get to reach the end of a step
	// once its command has tried to go on.
	LateWait = 10 * time.Minute
)

// Job is the budget of a command under `glidepath run`, and how it stands.
type Job struct {
	// Keep is the points of a limit to leave, and Spend how far it may rise.
	Keep  map[usage.Key]float64 `json:"keep,omitempty"`
	Spend map[usage.Key]float64 `json:"spend,omitempty"`
	// Until is the time after which no request starts, or zero.
	Until time.Time `json:"until,omitzero"`

	Spent map[usage.Key]Spending `json:"spent,omitempty"`
	// Stopped says why the job was stopped, or is "".
	Stopped   string    `json:"stopped,omitempty"`
	StoppedAt time.Time `json:"stopped_at,omitzero"`
	// Lost counts the agents that were refused or cut off.
	Lost     int          `json:"lost,omitempty"`
	Sessions []JobSession `json:"sessions,omitempty"`
	// Retried is when the command first tried to go on after the stop.
	Retried time.Time `json:"retried,omitzero"`
	// Ended is set once the command has.
	Ended bool `json:"ended,omitempty"`
}

// JobSession is a client process that is running under a job, or that its stop has cut short.
type JobSession struct {
	// Process tells it from another process that has resumed the same session.
	Process string `json:"process"`
	ID      string `json:"id"`
	Dir     string `json:"dir,omitempty"`
	// Stops counts how often its own conversation was stopped.
	Stops int  `json:"stops,omitempty"`
	Ended bool `json:"ended,omitempty"`
	// Lost is set if one of its agents was refused or cut off.
	Lost bool `json:"lost,omitempty"`
}

// Spending is how far one limit has risen since a job began.
type Spending struct {
	Last   usage.Reading `json:"last"`
	Points float64       `json:"points"`
	// Late is set where the first reading came with the job's first reply, and so leaves that out.
	Late bool `json:"late,omitempty"`
}

// Observe counts a reading into what the job has spent. late is false for the
// readings from before its command starts.
func (j *Job) Observe(r usage.Reading, late bool) {
	spent, known := j.Spent[r.Key]
	if _, limited := j.Spend[r.Key]; !limited || r.Absent || r.At.Before(spent.Last.At) {
		return
	}
	switch {
	case !known:
		spent.Late = late
	case r.SameWindow(spent.Last):
		spent.Points += max(r.Used-spent.Last.Used, 0)
	default:
		spent.Points += r.Used
	}
	spent.Last = r
	if j.Spent == nil {
		j.Spent = map[usage.Key]Spending{}
	}
	j.Spent[r.Key] = spent
}

// HasOwnLine reports whether there is a job with a line that `allow` does not lift.
func (j *Job) HasOwnLine() bool { return j != nil && len(j.Keep) > 0 }

func (j *Job) keeps(key usage.Key) (points float64, given bool) {
	if j != nil {
		points, given = j.Keep[key]
	}
	return points, given
}

// mayStillSpend returns what is left of --spend. request is what one request takes.
func (j *Job) mayStillSpend(key usage.Key, request float64) (points float64, limited bool) {
	if j == nil {
		return 0, false
	}
	points, limited = j.Spend[key]
	if j.Spent[key].Late {
		points -= request
	}
	return points - j.Spent[key].Points, limited
}

// Join notes that a client process works under the job, unless that has been stopped.
func (j *Job) Join(session JobSession) {
	if i := j.session(session.Process); i >= 0 {
		j.Sessions[i].ID = session.ID // /clear gives it another
	} else if j.Stopped == "" {
		j.Sessions = append(j.Sessions, session)
	}
}

// Leave notes that a client process has ended. One that has done its work is forgotten.
func (j *Job) Leave(process string) {
	switch i := j.session(process); {
	case i < 0:
	case j.Stopped == "" && !j.Sessions[i].Lost:
		j.Sessions = slices.Delete(j.Sessions, i, i+1)
	default:
		j.Sessions[i].Ended = true
	}
}

// Lose notes that agents of a session were refused or cut off.
func (j *Job) Lose(session string, agents int) {
	j.Lost += agents
	for i := range j.Sessions {
		j.Sessions[i].Lost = j.Sessions[i].Lost || agents > 0 && j.Sessions[i].ID == session
	}
}

func (j *Job) session(process string) int {
	return slices.IndexFunc(j.Sessions, func(s JobSession) bool { return s.Process == process })
}

// MustBeEnded reports whether the command goes on starting work after the stop,
// as a loop does, while no session is in the middle of a step any more.
func (j *Job) MustBeEnded(now time.Time) bool {
	busy := slices.ContainsFunc(j.Sessions, func(s JobSession) bool { return !s.Ended && s.Stops <= maxStops })
	return !j.Retried.IsZero() && (!busy || now.Sub(j.Retried) >= LateWait)
}

// jobIsOver decides on a step of a job that has been stopped, or whose time is up.
func (s *State) jobIsOver(step Step) (o Outcome, over bool) {
	j, now := s.Job, s.Snapshot.Now
	switch {
	case j == nil:
		return o, false
	case j.Stopped == "" && !j.Until.IsZero() && !now.Before(j.Until):
		s.stopJob("it was to run until " + text.Clock(j.Until, now))
	case j.Stopped == "":
		return o, false
	}
	i := j.session(s.Process)
	if i >= 0 && step.Agent == "" && step.Launch == nil && j.Sessions[i].Stops <= maxStops {
		j.Sessions[i].Stops++
	}
	if i < 0 || j.Sessions[i].Stops > maxStops {
		// Stopping it at once would let a loop spin, so it stands still until `run` ends the command.
		if j.Retried.IsZero() {
			j.Retried = now.UTC()
		}
		if !j.Ended && now.Sub(j.Retried) <= LateWait {
			return outcome(Queue), true
		}
	}
	return s.stopJob(j.Stopped), true
}

func (s *State) stopJob(reason string) Outcome {
	if s.Job.Stopped == "" {
		s.Job.Stopped, s.Job.StoppedAt = reason, s.Snapshot.Now.UTC()
	}
	return Outcome{Memo: Memo{Verdict: Stop}, Reason: s.Job.Stopped}
}

// whyAt says why a job cannot go on at a line.
func (s State) whyAt(l line) string {
	name, now := l.limit.Key.Name(), s.Snapshot.Now
	if l.final {
		return fmt.Sprintf("it has spent the %s points of the %s that it may", points(s.Job.Spend[l.limit.Key]), name)
	}
	reason := "the " + name + " is spent"
	if l.at < 100 {
		reason = fmt.Sprintf("the %s is at %s and the job must leave %s%%", name, text.Percent(l.limit.Used), points(100-l.at))
	}
	if !l.limit.Started() {
		return reason
	}
	late := "more than hold.max away"
	if !s.Job.Until.IsZero() {
		late = "after --until"
	}
	return reason + "; its reset, " + text.Clock(l.limit.ResetsAt, now) + ", is " + late
}
