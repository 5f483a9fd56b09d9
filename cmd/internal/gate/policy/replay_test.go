package policy_test

import (
	"flag"
	"math"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	"github.com/glidepath/glidepath/cmd/internal/view/backtest"
	"github.com/glidepath/glidepath/internal/rise"
	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
)

var traces = flag.String("traces", "", "a folder of CSV files, as `glidepath history` writes them, for TestReplay")

const (
	week = 7 * 24 * time.Hour
	// The other work sends a request a minute, and takes two points of the week an hour.
	requestCost = 2.0 / 60
	// After a pause this long its prompt cache is cold, and a request costs ten times as much.
	cacheLife, coldRequests = 5 * time.Minute, 10
)

// A trace is what a person takes of the two limits, minute by minute.
type trace struct {
	start              time.Time
	fiveHour, sevenDay []float64
	// ratio is how many points of the 5-hour limit one of the week is.
	ratio float64
}

func traceOf(readings []usage.Reading) trace {
	var weekly []usage.Reading
	for _, r := range readings {
		if r.Key == usage.SevenDay {
			weekly = append(weekly, r)
		}
	}
	start := weekly[0].ResetsAt.Add(-week)
	minutes := int(weekly[len(weekly)-1].ResetsAt.Sub(start).Minutes())
	t := trace{start: start, fiveHour: make([]float64, minutes), sevenDay: make([]float64, minutes)}
	var fiveHour, sevenDay rise.Counter
	var fiveHourTotal, weekTotal float64
	for _, r := range readings {
		minute := min(max(int(r.At.Sub(start).Minutes()), 0), minutes-1)
		// Each limit's rows were scaled on their own, but while one is spent the person can take nothing of the other.
		isSpent := func(c rise.Counter) bool { return c.Used >= 100 && r.At.After(c.At) && r.At.Before(c.ResetsAt) }
		counter, other, demand, total := &fiveHour, sevenDay, t.fiveHour, &fiveHourTotal
		if r.Key == usage.SevenDay {
			counter, other, demand, total = &sevenDay, fiveHour, t.sevenDay, &weekTotal
		}
		if r.Key.IsCap() || isSpent(*counter) {
			continue
		}
		if points := counter.Add(r.Key.Length(), r.Used, r.ResetsAt, r.At).Points; !isSpent(other) {
			demand[minute], *total = demand[minute]+points, *total+points
		}
	}
	t.ratio = fiveHourTotal / weekTotal
	return t
}

// A tally is in points of the week.
type tally struct{ wanted, refused, used, cold, available float64 }

// replay plays a trace beside work that never has enough, which a job's budget
// keeps through the real policy. With no job, nothing keeps it.
func (t trace) replay(hasWork bool, job *policy.Job, sum *tally) {
	fiveHour, sevenDay := usage.Reading{Key: usage.FiveHour}, usage.Reading{Key: usage.SevenDay}
	cfg := config.Default()
	s := policy.State{Config: cfg.Gate, Hold: cfg.Hold, Job: job}
	var step policy.Step
	var lastRequest time.Time
	for minute, demand := range t.sevenDay {
		now := t.start.Add(time.Duration(minute) * time.Minute)
		if !now.Before(sevenDay.ResetsAt) {
			sevenDay.Used, sevenDay.ResetsAt, sum.available = 0, now.Add(week), sum.available+100
		}
		if !now.Before(fiveHour.ResetsAt) {
			fiveHour.Used, fiveHour.ResetsAt = 0, time.Time{}
		}
		// take returns the weekly points that the limits grant of a demand on both.
		take := func(points, ofFiveHour float64) float64 {
			if sevenDay.Used >= 100 || fiveHour.Used >= 100 {
				return 0
			} else if ofFiveHour > 0 && fiveHour.ResetsAt.IsZero() {
				fiveHour.ResetsAt = now.Add(5 * time.Hour)
			}
			points = min(points, 100-sevenDay.Used)
			sevenDay.Used, fiveHour.Used, sum.used = sevenDay.Used+points, fiveHour.Used+ofFiveHour, sum.used+points
			return points
		}
		read := func(replies int) {
			shown := []usage.Reading{fiveHour, sevenDay}
			for i := range shown {
				shown[i].Used, shown[i].At = math.Floor(shown[i].Used), now
			}
			s.Snapshot, s.InFlight = usage.NewSnapshot(cfg, now, shown...), 0
			s.Replied(make([]string, replies), 0)
		}
		sum.wanted, sum.refused = sum.wanted+demand, sum.refused+demand-take(demand, t.fiveHour[minute])

		if !hasWork {
			continue
		} else if job != nil {
			if step.Verdict == policy.Wait && now.Before(step.Until) && t.fiveHour[minute]+demand == 0 {
				continue
			}
			read(0)
			if step = s.Decide(step)[0].Pending(now); step.Verdict != policy.Pass {
				continue
			}
		}
		if take(requestCost, requestCost*t.ratio) > 0 {
			if now.Sub(lastRequest) > cacheLife {
				sum.cold += take((coldRequests-1)*requestCost, (coldRequests-1)*requestCost*t.ratio)
			}
			if lastRequest = now; job != nil {
				read(1)
			}
		}
	}
}

// officeWeek is a person who works in bursts on five days, and takes 60 points of the week.
func officeWeek() trace {
	t := trace{start: testkit.Noon(), fiveHour: make([]float64, int(week.Minutes())), sevenDay: make([]float64, int(week.Minutes())), ratio: 6}
	for minute := range t.sevenDay {
		if day, hour := minute/(24*60), minute/60%24; day < 5 && (hour < 2 || hour >= 5 && hour < 7) {
			t.fiveHour[minute], t.sevenDay[minute] = 0.3, 0.05
		}
	}
	return t
}

// With -traces and -v this prints the manual's table of spare work.
func TestReplay(t *testing.T) {
	all := []trace{officeWeek()}
	if *traces != "" {
		all = nil
		names, _ := filepath.Glob(filepath.Join(*traces, "*.csv"))
		for _, name := range names {
			file, err := os.Open(name)
			if err != nil {
				t.Fatal(err)
			}
			readings, err := backtest.ReadCSV(name, file, time.UTC)
			if _ = file.Close(); err != nil {
				t.Fatal(err)
			}
			all = append(all, traceOf(readings))
		}
	}
	var sum tally
	for _, c := range []struct {
		name    string
		hasWork bool
		job     *policy.Job
	}{
		{"no other work", false, nil},
		{"no glidepath", true, nil},
		{"--keep week=30", true, &policy.Job{Keep: map[usage.Key]float64{usage.SevenDay: 30}, Until: testkit.Noon().AddDate(10, 0, 0)}},
		{"--spare", true, &policy.Job{Spare: true}},
	} {
		sum = tally{}
		for _, trace := range all {
			trace.replay(c.hasWork, c.job, &sum)
		}
		t.Logf("%-15s %.0f weeks: %.1f%% of the person's use is refused; %.1f%% of the week is used, %.1f points of that for cold caches",
			c.name, sum.available/100, 100*sum.refused/sum.wanted, 100*sum.used/sum.available, 100*sum.cold/sum.available)
	}
	if !(sum.refused/sum.wanted <= 0.08 && sum.used/sum.available >= 0.85) {
		t.Errorf("spare work refuses the person too much, or leaves too much unused: %+v", sum)
	}
}
