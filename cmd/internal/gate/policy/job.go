package policy

import (
	"cmp"
	"slices"
	"time"

	"github.com/glidepath/glidepath/internal/rise"
	"github.com/glidepath/glidepath/usage"
)

const (
	// A session whose conversation has been stopped this often is being prompted in a loop.
	maxStops = 10
	// lateWait is how long a stopped job's sessions get to reach the end of a step
	// once its command has tried to go on.
	lateWait = 10 * time.Minute
)

// Job is the budget of a command under `glidepath run`, and how it stands.
type Job struct {
	// Keep is the points of a limit to leave, and Spend how far it may rise.
	Keep  map[usage.Key]float64 `json:"keep,omitempty"`
	Spend map[usage.Key]float64 `json:"spend,omitempty"`
	// Until is the time after which no request starts, or zero.
	Until time.Time `json:"until,omitzero"`
	// Spare keeps the job to the glide path.
	Spare bool `json:"spare,omitempty"`

	// WaitingSince is zero unless one of its sessions waits, until WaitingUntil and for Reason.
	WaitingSince time.Time `json:"waiting_since,omitzero"`
	WaitingUntil time.Time `json:"waiting_until,omitzero"`
	Reason       string    `json:"reason,omitempty"`
	// Waited is the length of its earlier waits.
	Waited time.Duration `json:"waited,omitempty"`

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
	Waits bool `json:"waits,omitempty"`
	// Lost is set if one of its agents was refused or cut off.
	Lost bool `json:"lost,omitempty"`
}

// Spending is how far one limit has risen since a job began.
type Spending struct {
	Last   rise.Counter `json:"last"`
	Points float64      `json:"points"`
	// Late is set where the first reading came with the job's first reply, and so leaves that out.
	Late bool `json:"late,omitempty"`
}

// Observe counts a reading into what the job has spent. late is false for the
// readings from before its command starts.
func (j *Job) Observe(r usage.Reading, late bool) {
	if r.Absent || r.SecondAccount {
		return
	}
	spent, known := j.Spent[r.Key]
	spent.Points += spent.Last.Add(r.Key.Length(), r.Used, r.ResetsAt, r.At).Points
	spent.Late = spent.Late || late && !known
	if j.Spent == nil {
		j.Spent = map[usage.Key]Spending{}
	}
	j.Spent[r.Key] = spent
}

// Follows reports whether a reading is of the window that the job last saw.
func (j *Job) Follows(r usage.Reading) bool {
	last := j.Spent[r.Key].Last
	return r.Continues(usage.Reading{Key: r.Key, Used: last.Used, ResetsAt: last.ResetsAt})
}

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

// NoteWait notes until when a client process waits, and why. until is zero if it does not.
func (j *Job) NoteWait(process string, until time.Time, reason string, now time.Time) {
	if i := j.session(process); i >= 0 {
		j.Sessions[i].Waits = !until.IsZero()
	}
	switch {
	case !until.IsZero():
		j.WaitingSince, j.WaitingUntil, j.Reason = cmp.Or(j.WaitingSince, now.UTC()), until, reason
	case !j.WaitingSince.IsZero() && !slices.ContainsFunc(j.Sessions, func(s JobSession) bool { return s.Waits }):
		j.Waited += max(now.Sub(j.WaitingSince), 0)
		j.WaitingSince, j.WaitingUntil, j.Reason = time.Time{}, time.Time{}, ""
	}
}

// Lose notes that an agent of a session was refused or cut off.
func (j *Job) Lose(session string) {
	j.Lost++
	for i := range j.Sessions {
		j.Sessions[i].Lost = j.Sessions[i].Lost || j.Sessions[i].ID == session
	}
}

func (j *Job) session(process string) int {
	return slices.IndexFunc(j.Sessions, func(s JobSession) bool { return s.Process == process })
}

// MustBeEnded reports whether the command goes on starting work after the stop,
// as a loop does, while no session is in the middle of a step any more.
func (j *Job) MustBeEnded(now time.Time) bool {
	busy := slices.ContainsFunc(j.Sessions, func(s JobSession) bool { return !s.Ended && s.Stops <= maxStops })
	return !j.Retried.IsZero() && (!busy || now.Sub(j.Retried) >= lateWait)
}

// jobIsOver decides on a step of a job that has been stopped, or whose time is up.
func (s *State) jobIsOver(step Step) (d Decision, over bool) {
	j, now := s.Job, s.Snapshot.Now
	switch {
	case j == nil:
		return d, false
	case j.Stopped == "" && !j.Until.IsZero() && !now.Before(j.Until):
		s.stop("it was to run until " + s.Snapshot.When(j.Until))
	case j.Stopped == "":
		return d, false
	}
	i := j.session(s.Session.Process)
	if i >= 0 && step.Agent == "" && !step.IsSpawn() && j.Sessions[i].Stops <= maxStops {
		j.Sessions[i].Stops++
	}
	if s.Session.Process != "" && (i < 0 || j.Sessions[i].Stops > maxStops) {
		// Stopping it at once would let a loop spin, so it stands still until `run` ends the command.
		j.Retried = cmp.Or(j.Retried, now.UTC())
		if !j.Ended && now.Sub(j.Retried) <= lateWait {
			return Decision{Verdict: Queue}, true
		}
	}
	return s.stop(j.Stopped), true
}

// stop ends a thread, and with it the job that it belongs to.
func (s *State) stop(reason string) Decision {
	if s.Job != nil && s.Job.Stopped == "" {
		s.Job.Stopped, s.Job.StoppedAt = reason, s.Snapshot.Now.UTC()
	}
	return Decision{Verdict: Stop, Reason: reason}
}

// jobIsNearItsEnd reports whether a few more requests or minutes will stop the job.
func (s State) jobIsNearItsEnd() bool {
	const requests, minutes = 5, 5 * time.Minute
	if s.Job == nil {
		return false
	}
	step := Step{Model: s.Snapshot.Model}
	s.Session.HookOnly = false // The brief's hook asks, and the job's lines apply all the same.
	return !s.Job.Until.IsZero() && s.Job.Until.Sub(s.Snapshot.Now) <= minutes || slices.ContainsFunc(s.lines(step, ""), func(l line) bool {
		// Readings move in whole points, so the last point is near however little a request costs.
		return l.limit.Started() && l.room() <= max(1, requests*s.leastCost(l.limit.Key)) && !s.mayWaitUntil(step, s.frees(l, step.Model))
	})
}
