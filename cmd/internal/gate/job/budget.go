package job

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/limitname"
	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
)

// ParsePoints reads the values of --keep or --spend, such as "week=30". most is the greatest figure that makes sense.
func ParsePoints(flag string, values []string, most float64) (map[usage.Key]float64, error) {
	points := map[usage.Key]float64{}
	for _, value := range values {
		name, figure, _ := strings.Cut(value, "=")
		parsed, known := limitname.Parse(name)
		key := usage.Key(parsed)
		n, err := strconv.ParseFloat(strings.TrimSuffix(strings.ReplaceAll(figure, " ", ""), "%"), 64)
		if !known || err != nil || math.IsNaN(n) || n < 0 || n > most {
			return nil, host.Hint(host.Usagef("%s is %q, want 5h=N or week=N, with N from 0 to %g", flag, value, most),
				"N is in points of the limit, as in "+flag+" week=30; give the flag once for each limit: "+limitname.Choices)
		}
		if _, twice := points[key]; twice {
			return nil, host.Usagef("%s names the %s twice", flag, key.Name())
		}
		points[key] = n
	}
	return points, nil
}

// ParseUntil reads the value of --until: a time of day, which is the next such, a date and time, or a duration.
func ParseUntil(typed string, now time.Time) (time.Time, error) {
	at, ok := text.ParseTime(typed, now.Location())
	if span, isSpan := text.ParseSpan(typed); isSpan {
		at, ok = now.Add(span), true
	}
	for _, layout := range [...]string{"15:04", "15:04:05", "3:04PM", "3PM"} {
		if clock, err := time.Parse(layout, strings.ToUpper(strings.ReplaceAll(typed, " ", ""))); err == nil {
			for day := now.Day(); !at.After(now); day++ {
				at, ok = time.Date(now.Year(), now.Month(), day, clock.Hour(), clock.Minute(), clock.Second(), 0, now.Location()), true
			}
		}
	}
	switch {
	case !ok:
		return at, host.Usagef("--until is %q, want a time like 08:00, a date and time like \"2026-12-27 08:00\", or a duration like 8h", typed)
	case !at.After(now):
		return at, host.Usagef("--until is %q, which has passed", typed)
	}
	return at.UTC(), nil
}

// forAccount returns the points of a flag under the keys that the account's limits have.
func forAccount(points map[usage.Key]float64, snap usage.Snapshot) map[usage.Key]float64 {
	var keys []usage.Key
	for _, l := range snap.Limits {
		keys = append(keys, l.Key)
	}
	named := map[usage.Key]float64{}
	for key, n := range points {
		named[limitname.Among(keys, key)] = n
	}
	return named
}

// bindsNothing returns a notice for each limit that a flag names and the plan is known to lack.
func bindsNothing(flag string, points map[usage.Key]float64, snap usage.Snapshot) (notices []string) {
	// A poll names all of the plan's limits, while a session's reply leaves out the caps.
	polled := len(snap.Limits) == 0 && snap.Credits != nil ||
		snap.Poll.State == quota.PollOK && slices.ContainsFunc(snap.Limits, func(l usage.Limit) bool { return !l.Stale })
	for _, key := range slices.Sorted(maps.Keys(points)) {
		if _, known := snap.Limit(key); polled && !known && !slices.Contains(snap.NotStarted, key) {
			notices = append(notices, "your plan reports no "+key.Name()+", so "+flag+" "+strings.ToLower(key.Label())+" binds nothing")
		}
	}
	return notices
}

// neverRead returns a notice for each limit that a job's flags name, and that had no reading while the job ran.
func neverRead(job policy.Job) (notices []string) {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(job.Keep)), maps.Keys(job.Spend))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		if _, read := job.Spent[key]; !read {
			notices = append(notices, "no reading of a "+key.Name()+" came, so the budget for it bound nothing")
		}
	}
	return notices
}
