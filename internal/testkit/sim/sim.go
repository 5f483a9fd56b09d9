// Package sim makes up weeks of work, and the readings of limits that charge
// for them by weights that glidepath is not told. It knows the true points of
// every request, so a test can score an estimate.
//
// Three projects run side by side, each with its own mix of models and tokens. A
// second machine works now at night and now at the same hours, and leaves no
// transcript. Readings are whole percents.
package sim

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/usage"
)

// Charges say how the made-up limits charge. A weight multiplies list price, and 0 stands for 1.
type Charges struct {
	Read, Output, Sonnet float64
	// Headless, if set, runs half of the sessions under `claude -p`, and multiplies what they take of the 5-hour limit.
	Headless float64
	// Ratio is how many points of the 5-hour limit one of the weekly limit is, in place of WeeklyPoint.
	Ratio float64
	// Noise is the standard deviation of a random factor on each request. Each
	// hour has a factor of its own too, with a third of that deviation.
	Noise float64
	// Lag is how old the figure in a reading is.
	Lag time.Duration
	// From ChangeAt on, if that is set, everything takes Change times the points.
	ChangeAt time.Time
	Change   float64
}

// Options say what to make up. The same options give the same world.
type Options struct {
	Charges
	Seed uint64
	// The work fills the Days before End. The first weekly window starts with them.
	Days int
	End  time.Time
	// Alone leaves the second machine out.
	Alone bool
}

// Request is one call to a model.
type Request struct {
	At                                time.Time
	Project, Session, Title, Model    string
	Agent, AgentID                    string
	Input, Written, CacheRead, Output int64
	// Dollars is its list price, and Points what it truly took of the 5-hour limit.
	Dollars, Points float64
	// Headless is set under `claude -p`. The week is charged without its factor.
	Headless bool
}

// Elsewhere is the project of the second machine's requests.
const Elsewhere = "elsewhere"

// WeeklyPoint is how many points of the 5-hour limit one of the weekly limit is.
const WeeklyPoint = 6

// World is what happened, in order of time.
type World struct {
	Requests []Request
	Readings []usage.Reading
}

// New makes up a world.
func New(o Options) World {
	random := rand.New(rand.NewPCG(o.Seed, 14))
	start := o.End.AddDate(0, 0, -o.Days)
	w := World{Requests: work(random, o, start)}
	w.charge(random, o)
	w.Readings = append(w.read(o, usage.FiveHour, start), w.read(o, usage.SevenDay, start)...)
	slices.SortStableFunc(w.Readings, func(a, b usage.Reading) int { return a.At.Compare(b.At) })
	return w
}

// charge gives each request its price and its points. A day takes about 70 points of the 5-hour limit.
func (w World) charge(random *rand.Rand, o Options) {
	const pointsADay = 70
	var total float64
	hours := map[int64]float64{}
	factor := func(deviation float64) float64 { return math.Exp(deviation * random.NormFloat64()) }
	for i := range w.Requests {
		r := &w.Requests[i]
		// These are dollars for a million tokens of input. The others follow from it on both models.
		input, family := 4.0, 1.0
		if r.Model == sonnet {
			input, family = 2, cmp.Or(o.Sonnet, 1)
		}
		written, read, output := input*float64(r.Input+2*r.Written)/1e6, input*float64(r.CacheRead)/20e6, input*5*float64(r.Output)/1e6
		hour := r.At.Unix() / 3600
		hours[hour] = cmp.Or(hours[hour], factor(o.Noise/3))
		r.Dollars = written + read + output
		r.Points = family * (written + cmp.Or(o.Read, 1)*read + cmp.Or(o.Output, 1)*output) * factor(o.Noise) * hours[hour]
		total += r.Points
	}
	for i := range w.Requests {
		r := &w.Requests[i]
		r.Points *= pointsADay * float64(o.Days) / total
		if !o.ChangeAt.IsZero() && r.At.After(o.ChangeAt) {
			r.Points *= o.Change
		}
		if r.Headless = o.Headless > 0 && r.Session[0]%2 == 0; r.Headless {
			r.Points *= o.Headless
		}
	}
}

// read returns a limit's readings as this machine hears them: after each of its
// requests and once more five minutes later, whenever the figure has changed.
func (w World) read(o Options, limit usage.Key, start time.Time) []usage.Reading {
	var heard []time.Time
	for _, r := range w.Requests {
		if r.Project != Elsewhere {
			heard = append(heard, r.At.Add(time.Second), r.At.Truncate(5*time.Minute).Add(10*time.Minute))
		}
	}
	slices.SortFunc(heard, time.Time.Compare)

	last, unit := usage.Reading{Key: limit, At: start, Source: quota.FromSession}, 1.0
	if limit == usage.SevenDay {
		last.ResetsAt, unit = start.Add(limit.Length()), cmp.Or(o.Ratio, WeeklyPoint)
	}
	readings, pending := []usage.Reading{last}, w.Requests
	used, resets := 0.0, last.ResetsAt
	for _, at := range heard {
		for ; len(pending) > 0 && !pending[0].At.After(at.Add(-o.Lag)); pending = pending[1:] {
			if r := pending[0]; !r.At.Before(resets) && limit == usage.FiveHour {
				used, resets = 0, r.At.Truncate(10*time.Minute).Add(limit.Length())
			} else if !r.At.Before(resets) {
				used, resets = 0, resets.Add(limit.Length())
			}
			points := pending[0].Points
			if pending[0].Headless && limit == usage.SevenDay {
				points /= o.Headless
			}
			used += points / unit
		}
		if at.Before(resets) && at.Before(o.End) && (math.Floor(used) != last.Used || !resets.Equal(last.ResetsAt)) {
			last.At, last.Used, last.ResetsAt = at, math.Floor(used), resets
			readings = append(readings, last)
		}
	}
	return readings
}
