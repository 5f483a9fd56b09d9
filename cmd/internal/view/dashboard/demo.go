package dashboard

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/gatestate"
	"github.com/glidepath/glidepath/cmd/internal/policy"
	"github.com/glidepath/glidepath/cmd/internal/profile"
	"github.com/glidepath/glidepath/internal/client"
	"github.com/glidepath/glidepath/tui"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
)

// demo is a made-up subscriber at 12:20 last Friday, after a heavy morning. Its
// readings go through the same merge, zones and forecast as real ones.
type demo struct {
	snap    usage.Snapshot
	history tui.History
	gate    policy.State
	log     []policy.Record
	open    atomic.Bool // whether `a` has opened its gate
}

const demoCap = usage.SevenDay + "_fable"

func newDemo(today time.Time) *demo {
	year, month, day := today.Date()
	now := time.Date(year, month, day-int(today.Weekday()+7-time.Friday)%7, 12, 20, 0, 0, today.Location())
	readings := demoReadings(now)
	var past digest
	for _, r := range readings {
		past.add(r, now.Location())
	}
	d := &demo{snap: usage.NewSnapshot(config.Default(), now, readings...).For("claude-opus-5-6"), history: past.result()}
	d.snap.Credits = &usage.Credits{Used: 18.75, Limit: new(50.0), Currency: "USD", Decimals: 2, CanPay: true, At: now}
	d.snap.Poll.State = usage.PollOK
	d.gate, d.log = demoSpawns(now, readings)
	d.gate.Snapshot = d.snap
	return d
}

// demoReadings returns the three limits' readings over some weeks, oldest first.
func demoReadings(now time.Time) (readings []usage.Reading) {
	const week = 7 * 24 * time.Hour
	finals := []float64{58, 71, 49, 83, 66, 91, 108, 74, 88, 41} // the last is this week, so far
	start := now.Add(-76*time.Hour - 20*time.Minute - time.Duration(len(finals)-1)*week)
	dice := rand.New(rand.NewPCG(3, 14))
	short := usage.Reading{Key: usage.FiveHour, Source: usage.FromSession}
	for _, final := range finals {
		// The 5-hour readings come first, since a window that is spent stops the work.
		var shorts []usage.Reading
		sums := []float64{0}
		for _, b := range demoWork(dice, start, now, final/68) {
			if !b.at.Before(short.ResetsAt) {
				short.Used, short.ResetsAt = 0, b.at.Truncate(10*time.Minute).Add(usage.FiveHour.Length())
			}
			if short.Used < 100 {
				short.Used, short.At = min(short.Used+b.points, 100), b.at
				shorts, sums = append(shorts, short), append(sums, sums[len(shorts)]+b.points)
			}
		}
		start = start.Add(week)
		for i, r := range shorts {
			long := usage.Reading{Key: usage.SevenDay, Used: min(final*sums[i+1]/sums[len(shorts)], 100), ResetsAt: start, At: r.At, Source: r.Source}
			capped := long
			capped.Key, capped.Used = demoCap, long.Used*0.56
			r.Used = math.Floor(r.Used)
			if readings = append(readings, r, long, capped); long.Used == 100 {
				break
			}
		}
	}
	return readings
}

// A burst is points of the 5-hour limit, used in the five minutes up to a time.
type burst struct {
	at     time.Time
	points float64
}

// demoWork returns a week's work from start, or that up to now.
func demoWork(dice *rand.Rand, start, now time.Time, zeal float64) (bursts []burst) {
	const step = 5 * time.Minute
	morning := []float64{
		1, 1, 2, 1, 0, 0, 1, 3, 4, 3, 2, 1, 0, 0, 0, 1, 2, 2, 1, 1, 3, 5, 5, 4, 2, 1, 1, 2, 3, 3, 3, 4, 3, 4, 4, 4, 3,
	}
	today := now.Add(-time.Duration(len(morning)-1) * step)
	// How likely a stretch of work is, by the hour of a weekday.
	busy := [24]float64{9: .7, 10: .95, 11: .9, 12: .35, 13: .55, 14: .9, 15: .95, 16: .8, 17: .5, 18: .15, 20: .12, 21: .2, 22: .08}
	var mood, rate float64
	for at := start; at.Before(start.AddDate(0, 0, 7)) && at.Before(today.Add(-usage.FiveHour.Length())); at = at.Add(step) {
		if at.Minute() == 0 && at.Hour()%6 == 2 {
			mood = zeal * (0.7 + 2.4*dice.Float64())
		}
		if at.Minute()%30 == 0 {
			chance := busy[at.Hour()] * map[time.Weekday]float64{time.Saturday: -.8, time.Sunday: -.9, time.Friday: -.2}[at.Weekday()]
			if rate = 0; dice.Float64() < busy[at.Hour()]+chance {
				rate = mood * (0.5 + dice.Float64())
			}
		}
		if rate > 0 {
			bursts = append(bursts, burst{at, rate})
		}
	}
	if now.Sub(start) < 7*24*time.Hour {
		for i, points := range morning {
			bursts = append(bursts, burst{today.Add(time.Duration(i) * step), points})
		}
	}
	return bursts
}

func (d *demo) Live(string) tui.Live {
	session := func(id, project, model string, tokens int64) tui.Session {
		fill := usage.Context{Tokens: &tokens, Percent: new(float64(tokens) / 4000)}
		return tui.Session{ID: id, Project: project, Model: model, Context: fill, Busy: id != "docs", Neighbor: id == "api"}
	}
	live := tui.Live{
		Demo: true, Account: usage.Account{Key: "demo"}, Plan: "Max 5x", Snapshot: d.snap,
		Sessions: []tui.Session{
			session("api", "api", "claude-opus-5-6", 124_000),
			session("docs", "docs", "claude-fable-5-1", 272_000),
			session("web", "web", "claude-sonnet-5-6", 348_000),
		},
	}
	state := d.gate
	if d.open.Load() {
		state.OpenUntil = d.snap.Now.Add(gatestate.DefaultOpening)
	}
	addGate(&live, state, decisions(d.log))
	return live
}

// demoSpawns runs a morning's agents past the gate. The user says yes to each question.
func demoSpawns(now time.Time, readings []usage.Reading) (state policy.State, log []policy.Record) {
	state.Config, state.Profile = config.Default().Gate, profile.Profile{Plan: client.Max5x, Learned: []profile.Estimate{
		{Limit: usage.FiveHour, Family: "opus", Points: 1.6}, {Limit: usage.FiveHour, Family: "sonnet", Points: 0.7},
	}}
	replay := usage.NewReplay(config.Default())
	for _, spawn := range []struct {
		minutesAgo, agents   int
		session, kind, model string
	}{
		{4470, 1, "", "Plan", "opus"}, {4430, 4, "", "Explore", "haiku"}, {4385, 6, "", "general-purpose", "opus"},
		{4290, 3, "", "general-purpose", "sonnet"}, {4195, 2, "", "general-purpose", "opus"},
		{3020, 3, "", "Explore", "haiku"}, {2950, 2, "", "general-purpose", "sonnet"}, {2710, 1, "", "Plan", "opus"},
		{1310, 2, "", "Explore", "haiku"}, {1265, 1, "", "Plan", "opus"}, {1190, 4, "", "general-purpose", "sonnet"},
		{171, 1, "api", "Plan", "opus"}, {148, 3, "api", "Explore", "haiku"}, {139, 2, "docs", "general-purpose", "sonnet"},
		{82, 5, "api", "general-purpose", "opus"}, {57, 1, "web", "Explore", "haiku"}, {38, 2, "web", "general-purpose", "sonnet"},
		{24, 2, "api", "Explore", "haiku"}, {17, 3, "api", "general-purpose", "opus"}, {4, 1, "web", "general-purpose", "sonnet"},
	} {
		at := now.Add(-time.Duration(spawn.minutesAgo) * time.Minute)
		for ; len(readings) > 0 && !readings[0].At.After(at); readings = readings[1:] {
			replay.Add(readings[0])
		}
		state.Snapshot = replay.Snapshot(at)
		log = append(log, state.Decide(policy.Spawn{Type: spawn.kind, Model: spawn.model, Agents: spawn.agents}).Record(at, spawn.session, "Agent"))
		if spawn.minutesAgo < 20 {
			running := policy.Agent{Session: spawn.session, Type: spawn.kind, Model: spawn.model, ID: "demo", Start: at}
			state.Book.Agents = append(state.Book.Agents, slices.Repeat([]policy.Agent{running}, spawn.agents)...)
		}
	}
	return state, log
}

func (d *demo) History(tui.Live) tui.History { return d.history }

func (d *demo) Spend(tui.Live) tui.Spend {
	now := d.snap.Now
	// Each session's points of the 5-hour window and of the week.
	sessions := []struct {
		id, project, model string
		began              time.Duration
		points             [2]float64
	}{
		{"api", "api", "claude-opus-5-6", 180 * time.Minute, [2]float64{43.6, 6.1}},
		{"web", "web", "claude-sonnet-5-6", 112 * time.Minute, [2]float64{17.2, 2.4}},
		{"docs", "docs", "claude-fable-5-1", 146 * time.Minute, [2]float64{11.3, 1.6}},
		{"", "infra", "claude-opus-5-6", 163 * time.Minute, [2]float64{4.9, 0.7}},
		{"", "api", "claude-fable-5-1", 1315 * time.Minute, [2]float64{0, 8.3}},
		{"", "api", "claude-opus-5-6", 3050 * time.Minute, [2]float64{0, 7.2}},
		{"", "web", "claude-opus-5-6", 4505 * time.Minute, [2]float64{0, 5.4}},
		{"", "mobile", "claude-sonnet-5-6", 2745 * time.Minute, [2]float64{0, 3.8}},
		{"", "infra", "claude-opus-5-6", 1590 * time.Minute, [2]float64{0, 2.5}},
		{"", "docs", "claude-haiku-5-5", 4180 * time.Minute, [2]float64{0, 0.8}},
	}
	spend := tui.Spend{Limits: map[usage.Key]tui.Breakdown{}}
	for i, key := range traced() {
		l, _ := d.snap.Limit(key)
		var b tui.Breakdown
		add := func(list *[]tui.Share, id, name string, points float64) {
			at := slices.IndexFunc(*list, func(s tui.Share) bool { return s.Name == name })
			if at < 0 {
				at, *list = len(*list), append(*list, tui.Share{ID: id, Name: name, Points: new(0.0), Elsewhere: name == "elsewhere"})
			}
			*(*list)[at].Points += points
			(*list)[at].Percent += 100 * points / l.Used
		}
		elsewhere := l.Used
		for _, s := range sessions {
			if points := s.points[i]; points > 0 {
				elsewhere -= points
				add(&b.Projects, "", s.project, points)
				add(&b.Sessions, s.id, sessionName(s.project, now.Add(-s.began), now), points)
				add(&b.Models, "", s.model, points)
			}
		}
		for j, agent := range []string{"main", "general-purpose", "Explore", "Plan"} {
			add(&b.Agents, "", agent, (l.Used-elsewhere)*[2][4]float64{{.46, .35, .15, .04}, {.61, .22, .12, .05}}[i][j])
		}
		for _, list := range []*[]tui.Share{&b.Projects, &b.Sessions, &b.Models, &b.Agents} {
			slices.SortFunc(*list, func(a, b tui.Share) int { return cmp.Compare(b.Percent, a.Percent) })
			add(list, "", "elsewhere", elsewhere)
		}
		spend.Limits[key] = b
	}
	return spend
}

func (d *demo) Allow(live tui.Live) (string, error) {
	d.open.Store(live.Gate.OpenUntil.IsZero())
	return "this is the demo: no real gate has changed", nil
}

func (d *demo) Refresh(tui.Live) (string, error) { return "this is the demo: nothing to refresh", nil }
