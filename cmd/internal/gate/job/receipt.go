package job

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/gate/store"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
)

// receiptWords is how many cells of the model's last words a receipt has.
const receiptWords = 300

// receipt says in a few rows how a job stands and what it has taken.
func receipt(job store.JobRecord, s store.JobSummary, clock text.Clock, now time.Time) string {
	rows := []string{"job " + s.ID + " " + Outcome(s, clock, now) + "."}
	add := func(label, value string) {
		if value != "" {
			rows = append(rows, "  "+text.Pad(label, len("last words"))+"  "+value)
		}
	}
	add("time", Duration(s))
	add("points", Points(s))
	add("last words", text.Truncate(strings.Join(strings.Fields(text.Clean(job.LastWords)), " "), receiptWords, "..."))
	add("to go on", Item{JobSummary: s}.GoOn())
	for i, row := range rows {
		rows[i] = text.Clean(row)
	}
	return strings.Join(rows, "\n") + "\n"
}

// Outcome says what a job does or how it ended, as what follows its name in a sentence.
func Outcome(s store.JobSummary, clock text.Clock, now time.Time) string {
	switch s.State {
	case store.JobRunning:
		return "is running"
	case store.JobWaiting:
		return "waits until " + clock.When(s.Until, now) + ", " + s.Reason
	case store.JobFinished:
		return "finished"
	}
	return string(s.State) + ", as " + s.Reason
}

// Duration says how long a job has worked and waited.
func Duration(s store.JobSummary) string {
	if s.Waited < time.Second {
		return "worked " + text.Span(s.Worked)
	}
	return "worked " + text.Span(s.Worked) + ", waited " + text.Span(s.Waited)
}

// Points spells what each limit rose by: "5h 41, week 6.5". It is "" if no limit had a reading.
func Points(s store.JobSummary) string {
	var parts []string
	for _, key := range slices.Sorted(maps.Keys(s.Points)) {
		if s.Points[key] > 0 || !key.IsCap() {
			parts = append(parts, key.Label()+" "+PointsOf(s, key))
		}
	}
	return strings.Join(parts, ", ")
}

// PointsOf spells what one limit rose by: "6.5", or "~6.5" for an estimate. It is "" if that is unknown.
func PointsOf(s store.JobSummary, key usage.Key) string {
	points, known := s.Points[key]
	spelled := strings.TrimSuffix(strconv.FormatFloat(points, 'f', 1, 64), ".0")
	if !known {
		return ""
	} else if s.Estimated {
		return "~" + spelled
	}
	return spelled
}
