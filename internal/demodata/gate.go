package demodata

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/internal/tuidata"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
	"github.com/glidepath/glidepath/usage/pace"
)

// A spawn is some agents that a session started. The user said yes to every question.
type spawn struct {
	minutesAgo, agents   int
	session, kind, model string
	running              bool
}

func workSpawns() []spawn {
	const general = "general-purpose"
	return []spawn{
		{4470, 1, "", "Plan", "opus", false}, {4430, 4, "", "Explore", "haiku", false}, {4385, 6, "", general, "opus", false},
		{4290, 3, "", general, "sonnet", false}, {4195, 2, "", general, "opus", false}, {3020, 3, "", "Explore", "haiku", false},
		{2950, 2, "", general, "sonnet", false}, {2710, 1, "", "Plan", "opus", false}, {1310, 2, "", "Explore", "haiku", false},
		{1265, 1, "", "Plan", "opus", false}, {1190, 4, "", general, "sonnet", false}, {171, 1, "api", "Plan", "opus", false},
		{148, 3, "api", "Explore", "haiku", false}, {139, 2, "docs", general, "sonnet", false}, {82, 5, "api", general, "opus", false},
		{57, 1, "web", "Explore", "haiku", false}, {38, 2, "web", general, "sonnet", false}, {24, 2, "api", "Explore", "haiku", false},
		{17, 3, "api", general, "opus", true}, {4, 1, "web", general, "sonnet", true},
	}
}

func homeSpawns() []spawn {
	return []spawn{{176, 1, "api", "Plan", "opus", false}, {113, 4, "api", "Explore", "haiku", false}, {26, 3, "api", "general-purpose", "sonnet", true}}
}

// cost returns the points of the 5-hour limit that one agent takes. A week holds about sixteen times as much.
func cost(model string) float64 {
	return map[string]float64{"opus": 1.6, "sonnet": 0.7, "haiku": 0.4}[model]
}

// runGate fills in what the gate made of the spawns. It goes by the 5-hour limit alone, and knows none of the real gate's exceptions.
func (a *account) runGate(readings []usage.Reading, spawns []spawn) {
	g := tuidata.Gate{Mode: "enforce", Reserved: map[usage.Key]float64{}}
	replay := usage.Replay(config.Default())
	for _, s := range spawns {
		at := a.Snapshot.Now.Add(-time.Duration(s.minutesAgo) * time.Minute)
		taken := sort.Search(len(readings), func(i int) bool { return readings[i].At.After(at) })
		d := decide(replay(at, readings[:taken]...), g.Reserved[usage.FiveHour], s)
		readings = readings[taken:]
		g.Decisions = slices.Insert(g.Decisions, 0, d)
		i := slices.IndexFunc(a.sessions, func(session tuidata.Session) bool { return session.ID == s.session })
		if i < 0 {
			continue
		}
		session, row := &a.sessions[i], &a.work[i]
		row.Decisions = slices.Insert(row.Decisions, 0, d)
		if s.running {
			g.Reserved[usage.FiveHour] += float64(s.agents) * cost(s.model)
			session.Agents, session.Busy = session.Agents+s.agents, true
			row.Agents, row.State = session.Agents, tuidata.Working
		}
	}
	g.Reserved[usage.SevenDay] = g.Reserved[usage.FiveHour] / 16
	g.Next = decide(a.Snapshot, g.Reserved[usage.FiveHour], spawn{agents: 1, model: "opus"})
	g.Summary = map[string]string{"ask": "gate asks before new agents", "deny": "gate denies new agents"}[g.Next.Verdict]
	short, _ := a.Snapshot.Limit(usage.FiveHour)
	g.Fits = []tuidata.Fit{{Agents: int(short.Plus(g.Reserved[usage.FiveHour]).Room(pace.Orange) / cost("opus"))}}
	a.gate = g
}

func decide(snap usage.Snapshot, reserved float64, s spawn) tuidata.Decision {
	short, _ := snap.Limit(usage.FiveHour)
	points := float64(s.agents) * cost(s.model)
	zone := max(short.Plus(reserved+points).Zone, pace.Green)
	did := cmp.Or(map[pace.Zone]string{pace.Orange: "Asked before starting ", pace.Red: "Did not start "}[zone], "Started ")
	who := text.Count(s.agents, strings.TrimPrefix(s.kind+" agent", "general-purpose "))
	reason := did + who + ". The 5-hour limit is at " + text.Percent(short.Used)
	if after := short.Used + reserved + points; text.Whole(after) > text.Whole(short.Used) {
		reason += " and would reach about " + text.Percent(after)
	}
	reason += ", which is " + zone.String() + "."
	return tuidata.Decision{
		At: snap.Now, Zone: zone, Reason: reason,
		Verdict: map[pace.Zone]string{pace.Green: "pass", pace.Yellow: "tell", pace.Orange: "ask", pace.Red: "deny"}[zone],
	}
}
