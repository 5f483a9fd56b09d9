package store

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
)

// JobState is what a job is doing, or how it ended.
type JobState string

// The states of a job.
const (
	JobRunning  JobState = "running"
	JobWaiting  JobState = "waiting"
	JobStopped  JobState = "stopped"
	JobFinished JobState = "finished"
	JobFailed   JobState = "failed"
)

// JobSummary is what a list shows of a job. It holds neither the command nor any text of a conversation.
type JobSummary struct {
	ID    string   `json:"id"`
	State JobState `json:"state"`
	// Reason says why the job waits, stopped or failed, as the end of a sentence.
	Reason string `json:"reason,omitempty"`
	Dir    string `json:"dir,omitempty"`
	// Session is the id of the job's first conversation, whose title can name the job.
	Session   string    `json:"session,omitempty"`
	StartedAt time.Time `json:"started_at"`
	// EndedAt is zero while the job runs or waits.
	EndedAt time.Time     `json:"ended_at,omitzero"`
	Worked  time.Duration `json:"worked,omitempty"`
	Waited  time.Duration `json:"waited,omitempty"`
	// Points is what each limit rose by while the job worked. A limit with no reading is left out.
	Points map[usage.Key]float64 `json:"points,omitempty"`
	// Estimated is set if some of the points are an estimate, as they are without the mod.
	Estimated bool `json:"estimated,omitempty"`
	Spare     bool `json:"spare,omitempty"`
	// Until is when a job that waits is expected to go on.
	Until time.Time `json:"until,omitzero"`
	// Unfinished is set for a stopped job until it is dismissed.
	Unfinished bool `json:"-"`
}

// IsLive reports whether the job runs or waits.
func (s JobSummary) IsLive() bool { return s.State == JobRunning || s.State == JobWaiting }

// endState returns the state of a job that no longer runs.
func (j JobRecord) endState() JobState {
	switch {
	case j.Stopped != "" || j.Lost > 0 || j.Status == nil:
		return JobStopped
	case *j.Status != 0:
		return JobFailed
	}
	return JobFinished
}

// Summary sums up a job that no longer runs.
func (j JobRecord) Summary(id string) JobSummary {
	s := JobSummary{
		ID: id, State: j.endState(), Reason: j.Stopped, Dir: string(j.Dir), Session: j.Conversation, Spare: j.Spare,
		StartedAt: j.StartedAt, EndedAt: j.SeenAt, Worked: j.Worked, Waited: j.totalWaited(), Points: j.totalPoints(),
		Estimated: len(j.UnreadPoints) > 0,
	}
	switch {
	case s.Reason != "":
	case j.Lost > 0:
		s.Reason = "the budget refused or cut off " + text.Count(j.Lost, "agent")
	case j.Status == nil:
		s.Reason = "`glidepath run` was killed, or the machine was shut down"
	case *j.Status != 0:
		s.Reason = "its command exited with status " + strconv.Itoa(*j.Status)
	}
	return s
}

// totalWaited returns how long all of the job's runs have waited, up to SeenAt.
func (j JobRecord) totalWaited() time.Duration {
	if j.WaitingSince.IsZero() {
		return j.EarlierWaited + j.Waited
	}
	return j.EarlierWaited + j.Waited + max(j.SeenAt.Sub(j.WaitingSince), 0)
}

// totalPoints returns what each limit rose by while any of the job's runs worked.
func (j JobRecord) totalPoints() map[usage.Key]float64 {
	if len(j.EarlierPoints)+len(j.Spent) == 0 {
		return nil
	}
	points := map[usage.Key]float64{}
	maps.Copy(points, j.EarlierPoints)
	for key, spent := range j.Spent {
		points[key] += spent.Points - j.OthersPoints[key] + j.UnreadPoints[key]
	}
	return points
}

// summarize sums up a job from its record, whether or not it runs.
func summarize(env host.Env, id string, job JobRecord) JobSummary {
	if job.Ended || !isRunning(env, id) && !job.Process.Running() {
		return job.Summary(id)
	}
	job.SeenAt = env.Now()
	s := job.Summary(id)
	s.State, s.Reason, s.EndedAt = JobRunning, "", time.Time{}
	if !job.WaitingSince.IsZero() {
		s.State, s.Reason, s.Until = JobWaiting, job.Reason, job.WaitingUntil
	}
	return s
}

// Jobs returns the jobs that run or wait, and then those that ended within rememberFor, the latest first.
func Jobs(env host.Env) []JobSummary {
	root, now, marks := state.In(env), env.Now(), readMarks(env)
	names := namesIn(root.Jobs())
	stored := make(map[string]bool, len(names))
	for _, name := range names {
		if id, extension, _ := strings.Cut(name, "."); extension == "json" {
			stored[id] = true
		}
	}
	// A job's last row counts. Of jobs that ended at the same time, the one that was indexed last comes first.
	jobs := readIndex(env, len(stored))
	slices.Reverse(jobs)
	jobs = slices.DeleteFunc(jobs, func(s JobSummary) bool {
		counts := stored[s.ID] && marks[s.ID] != runningMark
		if counts {
			delete(stored, s.ID)
		}
		return !counts
	})
	var unindexed []JobSummary
	for _, id := range slices.Sorted(maps.Keys(stored)) {
		if job, err := ReadJob(env, id); err == nil {
			jobs = append(jobs, summarize(env, id, job))
			if job.Ended && marks[id] != runningMark {
				unindexed = append(unindexed, jobs[len(jobs)-1])
			}
		}
	}
	if len(unindexed) > 0 {
		_ = addToIndex(env, unindexed...) // then the next list reads their records again
	}
	jobs = slices.DeleteFunc(jobs, func(s JobSummary) bool { return !s.IsLive() && !isRecent(s.EndedAt, now) })
	for i, s := range jobs {
		jobs[i].Unfinished = s.State == JobStopped && marks[s.ID] != ""
	}
	slices.SortStableFunc(jobs, CompareJobs)
	return jobs
}

// CompareJobs puts the jobs that run or wait before those that have ended, and within each the latest first.
func CompareJobs(a, b JobSummary) int {
	switch {
	case a.IsLive() && b.IsLive():
		return b.StartedAt.Compare(a.StartedAt)
	case a.IsLive():
		return -1
	case b.IsLive():
		return 1
	}
	return b.EndedAt.Compare(a.EndedAt)
}

// The index has a row for each run that has ended, so that a list need not open
// every record. Whatever it lacks is taken from the records.
const maxIndex = 1 << 20 // bytes

func addToIndex(env host.Env, jobs ...JobSummary) error {
	index := state.In(env).JobIndex()
	return cmp.Or(state.Append(index, jobs...), state.Trim(index, maxIndex))
}

func readIndex(env host.Env, expected int) []JobSummary {
	jobs := make([]JobSummary, 0, expected)
	_, _ = state.ScanPart(state.In(env).JobIndex(), 0, math.MaxInt64, unmarshalSummary, func(s JobSummary) { jobs = append(jobs, s) })
	return jobs
}

// unmarshalSummary reads a row of the index into a *JobSummary, several times as fast as json.Unmarshal.
func unmarshalSummary(row []byte, target any) (err error) {
	if !gjson.ValidBytes(row) {
		return state.ErrDamaged
	}
	s := target.(*JobSummary)
	gjson.ParseBytes(row).ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "id":
			s.ID = value.Str
		case "state":
			s.State = JobState(value.Str)
		case "reason":
			s.Reason = value.Str
		case "dir":
			s.Dir = value.Str
		case "session":
			s.Session = value.Str
		case "started_at":
			s.StartedAt, err = time.Parse(time.RFC3339, value.Str)
		case "ended_at":
			s.EndedAt, err = time.Parse(time.RFC3339, value.Str)
		case "worked":
			s.Worked = time.Duration(value.Int())
		case "waited":
			s.Waited = time.Duration(value.Int())
		case "estimated":
			s.Estimated = value.Bool()
		case "spare":
			s.Spare = value.Bool()
		case "points":
			s.Points = map[usage.Key]float64{}
			value.ForEach(func(key, points gjson.Result) bool {
				s.Points[usage.Key(key.Str)] = points.Num
				return true
			})
		}
		return err == nil
	})
	return err
}

// SetJobSpare makes a job spare work, or ordinary work again.
func SetJobSpare(env host.Env, id string, spare bool) error {
	return UpdateJob(env, id, func(job *JobRecord) { job.Spare = spare })
}
