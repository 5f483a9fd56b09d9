package ledger

import (
	"flag"
	"math"
	"path/filepath"
	"testing"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/profile"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/internal/testkit/sim"
	"github.com/glidepath/glidepath/usage"
)

// The figures in docs/why.md come from: go test ./cmd/internal/ledger -run Meter -v -worlds 12
var worlds = flag.Int("worlds", 2, "how many made-up worlds each way of charging is tried on")

// A cache read lists at a twentieth of input on these models, and is charged at a seventieth.
func cheapReads() sim.Charges { return sim.Charges{Read: 20.0 / 70} }

// simulate returns a machine on which a made-up world has happened, up to a Monday morning.
func simulate(t *testing.T, o sim.Options) (*rig, sim.World) {
	r := newRig(t)
	r.Now = monday()
	o.End = r.Now
	w := sim.New(o)
	r.must(w.Write(filepath.Join(r.Home, ".claude"), ""))
	r.must(state.Append(r.store().Dir().History(), w.Readings...))
	return r, w
}

func monday() time.Time { return testkit.Noon().AddDate(0, 0, 3).Add(-4 * time.Hour) }

// misplaced returns the percent of the points that are in the wrong row.
func misplaced(got, want map[string]float64) float64 {
	var gotTotal, wantTotal, right float64
	for _, points := range got {
		gotTotal += points
	}
	for _, points := range want {
		wantTotal += points
	}
	for key, points := range want {
		right += min(points/wantTotal, got[key]/gotTotal)
	}
	return 100 * (1 - right)
}

// byListPrice shares each rise among the requests before it by their price, as a yardstick.
func byListPrice(w sim.World, limit usage.Key, key func(sim.Request) string) map[string]float64 {
	points, pending := map[string]float64{}, w.Requests
	var last usage.Reading
	for _, reading := range w.Readings {
		if reading.Key != limit {
			continue
		}
		if !reading.SameWindow(last) {
			last.Used = 0
		}
		rise, prices, total := reading.Used-last.Used, map[string]float64{}, 0.0
		for ; len(pending) > 0 && !pending[0].At.After(reading.At); pending = pending[1:] {
			if r := pending[0]; r.Project != sim.Elsewhere && r.At.After(reading.ResetsAt.Add(-limit.Length())) {
				prices[key(r)], total = prices[key(r)]+r.Dollars, total+r.Dollars
			}
		}
		for row, price := range prices {
			points[row] += rise * price / total
		}
		if total == 0 {
			points[Elsewhere] += rise
		}
		last = reading
	}
	return points
}

// score returns how many percent of a limit's points the ledger, and list price, put in the wrong row.
func score(r *rig, w sim.World, limit usage.Key, by By) (learned, listed float64) {
	key := func(request sim.Request) string {
		if by == BySession && request.Project != sim.Elsewhere {
			return request.Session
		}
		return request.Project
	}
	// A 5-hour window that only the other machine used is never read, so its points are nobody's.
	lastRead := map[time.Time]time.Time{} // by the window's start
	for _, reading := range w.Readings {
		if reading.Key == limit {
			lastRead[reading.ResetsAt.Add(-limit.Length())] = reading.At
		}
	}
	seen := func(at time.Time) bool {
		for start, last := range lastRead {
			if !at.Before(start) && !at.After(last) {
				return true
			}
		}
		return false
	}
	got, want := map[string]float64{}, map[string]float64{}
	for _, request := range w.Requests {
		if request.Project != sim.Elsewhere || seen(request.At) {
			want[key(request)] += request.Points
		}
	}
	table, err := r.ledger().Report(Query{By: by, Limit: limit})
	r.must(err)
	for _, row := range table.Rows {
		got[row.Key] = row.Points
	}
	return misplaced(got, want), misplaced(byListPrice(w, limit, key), want)
}

func TestMetersWithHiddenWeights(t *testing.T) {
	with := func(change func(*sim.Charges)) sim.Charges {
		m := cheapReads()
		change(&m)
		return m
	}
	shrink := func(m *sim.Charges) { m.ChangeAt, m.Change = monday().AddDate(0, 0, -11), 1.5 }
	for _, c := range []struct {
		name    string
		charges sim.Charges
		most    float64 // percent of the points in the wrong project, in any world
	}{
		{"list price", sim.Charges{}, 4},
		{"cheap reads", cheapReads(), 4},
		{"dear output and a cheap Sonnet", sim.Charges{Output: 3, Sonnet: 0.4}, 4},
		{"noise", with(func(m *sim.Charges) { m.Noise = 0.5 }), 10},
		{"lag", with(func(m *sim.Charges) { m.Lag = 2 * time.Minute }), 8},
		{"a smaller limit", with(shrink), 8},
		{"all three", with(func(m *sim.Charges) { m.Noise, m.Lag = 0.5, 2*time.Minute; shrink(m) }), 10},
	} {
		t.Run(c.name, func(t *testing.T) {
			var mean, worst [3][2]float64
			for seed := range uint64(*worlds) {
				r, w := simulate(t, sim.Options{Charges: c.charges, Seed: seed, Days: 21})
				for i, q := range []Query{{Limit: usage.SevenDay, By: ByProject}, {Limit: usage.FiveHour, By: ByProject}, {Limit: usage.SevenDay, By: BySession}} {
					learned, listed := score(r, w, q.Limit, q.By)
					if learned > c.most && q.By == ByProject {
						t.Errorf("seed %d: %.1f%% of the %s is in the wrong row, want at most %v%%", seed, learned, q.Limit.Name(), c.most)
					}
					for j, wrong := range []float64{learned, listed} {
						mean[i][j], worst[i][j] = mean[i][j]+wrong/float64(*worlds), max(worst[i][j], wrong)
					}
				}
			}
			t.Logf("[learned, list price] for the week, 5 hours, and the week by session: mean %.1f, worst %.1f", mean, worst)
		})
	}
}

func TestMeterWithLittleDataIsNoWorseThanListPrice(t *testing.T) {
	for name, charges := range map[string]sim.Charges{"list price": {}, "cheap reads": cheapReads(), "dear output": {Output: 3, Sonnet: 0.4}} {
		for _, alone := range []bool{true, false} {
			for _, days := range []int{1, 3} {
				var learnedMean, listedMean, worst float64
				for seed := range uint64(*worlds) {
					r, w := simulate(t, sim.Options{Charges: charges, Seed: seed, Days: days, Alone: alone})
					for _, limit := range []usage.Key{usage.FiveHour, usage.SevenDay} {
						learned, listed := score(r, w, limit, ByProject)
						learnedMean, listedMean = learnedMean+learned/float64(2**worlds), listedMean+listed/float64(2**worlds)
						worst = max(worst, learned-listed)
					}
				}
				t.Logf("%s, alone %v, %d days: %.1f%% against %.1f%%, and at worst %.1f more", name, alone, days, learnedMean, listedMean, worst)
				if learnedMean > listedMean+0.5 {
					t.Errorf("%s, alone %v, %d days: worse than list price", name, alone, days)
				}
			}
		}
	}
}

func TestMeterTeachesTheProfileItsRate(t *testing.T) {
	r, w := simulate(t, sim.Options{Charges: sim.Charges{Read: 20.0 / 70, Sonnet: 0.5}, Days: 21})
	r.must(r.ledger().Update())
	p := profile.Load(r.store())
	near := func(what string, got, want float64) {
		t.Helper()
		if math.Abs(got/want-1) > 0.1 {
			t.Errorf("%s: got %.4g points, want %.4g", what, got, want)
		}
	}
	var cold sim.Request
	var agentPoints, agentRequests float64
	agents := map[string]bool{}
	for _, request := range w.Requests {
		if request.Written > cold.Written {
			cold = request
		}
		if request.Agent != "" && request.Project != sim.Elsewhere {
			agentPoints, agentRequests, agents[request.AgentID] = agentPoints+request.Points, agentRequests+1, true
		}
	}
	tokens := profile.Tokens{Input: cold.Input, CacheWrite1h: cold.Written, CacheRead: cold.CacheRead, Output: cold.Output}
	points, _ := p.Points(usage.FiveHour, cold.Model, tokens)
	near("a cold cache", points, cold.Points)
	points, _ = p.Points(usage.SevenDay, cold.Model, tokens)
	near("a cold cache, of the week", points, cold.Points/sim.WeeklyPoint)
	points, _ = p.Request(usage.FiveHour, "opus")
	near("an agent's request", points, agentPoints/agentRequests)
	near("an agent", p.Of(usage.FiveHour, "", "opus").Points, agentPoints/float64(len(agents)))
}

func TestMeterTeachesAFactorForHeadlessWorkAndTheRatioOfTheLimits(t *testing.T) {
	for _, c := range []sim.Charges{{Headless: 1, Ratio: 11}, {Headless: 1.5, Ratio: 6, Noise: 0.5}, {Headless: 2.2, Ratio: 5}} {
		c.Read = cheapReads().Read
		for seed := range uint64(*worlds) {
			r, w := simulate(t, sim.Options{Charges: c, Seed: seed, Days: 14})
			r.must(r.ledger().Update())
			var factor, weekly float64
			r.must(r.ledger().Read(func(v *View) {
				factor = v.tally(Query{Limit: usage.FiveHour}).accounts[r.store().Account.Key].weights.Headless
			}))
			p := profile.Load(r.store())
			weekly = p.Of(usage.SevenDay, "", "haiku").Points / p.Of(usage.FiveHour, "", "haiku").Points // defaults: none ran on Haiku
			wrong, _ := score(r, w, usage.FiveHour, ByProject)
			t.Logf("a factor of %v is learned as %.2f, a ratio of %v as %.1f, and %.1f%% is in the wrong row", c.Headless, factor, c.Ratio, 1/weekly, wrong)
			if math.Abs(factor/c.Headless-1) > 0.15 || math.Abs(weekly*c.Ratio-1) > 0.15 || wrong > 10 {
				t.Errorf("seed %d: want both within 15%%, and at most 10%% wrong", seed)
			}
		}
	}
}

func TestMeterThatChangesIsToldFromOneThatIsNoisy(t *testing.T) {
	for _, change := range []float64{1, 1.5, 0.5} {
		told := 0
		for seed := range uint64(*worlds) {
			charges := sim.Charges{Read: 20.0 / 70, Noise: 0.5, ChangeAt: monday().AddDate(0, 0, -14), Change: change}
			r, _ := simulate(t, sim.Options{Charges: charges, Seed: seed, Days: 35})
			r.must(r.ledger().Read(func(v *View) {
				for _, limit := range []usage.Key{usage.FiveHour, usage.SevenDay} {
					weeks := v.Weeks(limit)
					if len(weeks) != 5 {
						t.Fatalf("seed %d: got %d weeks", seed, len(weeks))
					}
					for i, week := range weeks {
						switch {
						case week.Before == 0:
						case i == 3 && math.Abs(week.Before/week.Dollars/change-1) < 0.25 && change != 1:
							told++
						default:
							t.Errorf("seed %d, change %v, %s: week %d is said to differ: %+v", seed, change, limit, i, week)
						}
					}
				}
			}))
		}
		if change != 1 && told != 2**worlds {
			t.Errorf("a change of %v was told %d times in %d", change, told, 2**worlds)
		}
	}
}

func TestMeterGivesARequestTheSamePointsInAnyRange(t *testing.T) {
	r, _ := simulate(t, sim.Options{Charges: sim.Charges{Read: 0.5, Noise: 0.5}, Days: 70})
	for _, limit := range []usage.Key{usage.FiveHour, usage.SevenDay} {
		total := func(from, to int) float64 {
			table, err := r.ledger().Report(Query{By: ByProject, Limit: limit, Project: "api", Since: r.Now.AddDate(0, 0, from), Until: r.Now.AddDate(0, 0, to)})
			r.must(err)
			return table.Total.Points
		}
		if whole, parts := total(-70, 0), total(-70, -45)+total(-45, -3)+total(-3, 0); math.Abs(whole-parts) > 1e-6 || whole == 0 {
			t.Errorf("%s: %v points, but %v in three parts", limit, whole, parts)
		}
	}
}

func TestMeterThatIsNoisyIsNotTakenForAnotherMachine(t *testing.T) {
	var worst float64
	for seed := range uint64(*worlds) {
		r, _ := simulate(t, sim.Options{Charges: sim.Charges{Read: 20.0 / 70, Noise: 0.5, Lag: 2 * time.Minute}, Seed: seed, Days: 21, Alone: true})
		for _, limit := range []usage.Key{usage.FiveHour, usage.SevenDay} {
			table, err := r.ledger().Report(Query{By: ByProject, Limit: limit})
			r.must(err)
			if last := table.Rows[len(table.Rows)-1]; last.Key == Elsewhere {
				worst = max(worst, table.Share(last))
			}
		}
	}
	t.Logf("at worst %.1f%% went to elsewhere", worst)
	if worst > 5 {
		t.Error("want at most 5%")
	}
}
