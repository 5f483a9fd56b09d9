package demodata

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/internal/tuidata"
	"github.com/glidepath/glidepath/usage"
)

// A pastSession has its parts of the 5-hour window and of the week, in eightieths and in forty-firsts.
// Those are points on the first account. What the sessions leave went elsewhere.
type pastSession struct {
	id, project, title, model, machine string
	parts                              [2]float64
}

func pastSessions() []pastSession {
	const opus, sonnet, fable, haiku = "claude-opus-5-6", "claude-sonnet-5-6", "claude-fable-5-1", "claude-haiku-5-5"
	return []pastSession{
		{"api", "api", "Add rate limiting", opus, "laptop", [2]float64{43.6, 6.1}},
		{"web", "web", "Fix the checkout form", sonnet, "laptop", [2]float64{17.2, 2.4}},
		{"docs", "docs", "Rewrite the tutorial", fable, "laptop", [2]float64{11.3, 1.6}},
		{"infra", "infra", "Rotate the TLS keys", opus, "devbox", [2]float64{4.9, 0.7}},
		{"", "api", "Design billing v2", fable, "laptop", [2]float64{0, 8.3}},
		{"", "api", "Migrate to Postgres", opus, "devbox", [2]float64{0, 7.2}},
		{"", "web", "Add a dark mode", opus, "laptop", [2]float64{0, 5.4}},
		{"", "mobile", "Sync when offline", sonnet, "laptop", [2]float64{0, 3.8}},
		{"", "infra", "Speed up the build", opus, "devbox", [2]float64{0, 2.5}},
		{"", "docs", "Mend dead links", haiku, "laptop", [2]float64{0, 0.8}},
	}
}

// Spend returns who took the account's present windows.
func (s *Source) Spend(live tuidata.Live) tuidata.Spend { return s.ProjectSpend(live, "") }

// ProjectSpend returns that for one project, or with "" for all.
func (s *Source) ProjectSpend(live tuidata.Live, project string) tuidata.Spend {
	spend := tuidata.Spend{Limits: map[usage.Key]tuidata.Breakdown{}}
	for window, key := range []usage.Key{usage.FiveHour, usage.SevenDay} {
		l, _ := s.account(live.Account.Key).Snapshot.Limit(key)
		spend.Limits[key] = breakdown(window, l.Used, project)
	}
	// All of today's work lies in the present 5-hour window.
	spend.Today = map[string]tuidata.Share{}
	for _, share := range breakdown(0, s.account(live.Account.Key).Snapshot.Today.Used, project).Sessions {
		spend.Today[share.ID] = share
	}
	return spend
}

// breakdown shares out what is used of the 5-hour window (0) or of the week (1).
func breakdown(window int, used float64, project string) (b tuidata.Breakdown) {
	var total float64
	for _, s := range pastSessions() {
		if points := s.parts[window] * used / [2]float64{80, 41}[window]; points > 0 && cmp.Or(project, s.project) == s.project {
			total += points
			add(&b.Projects, s.project, s.project, points)
			add(&b.Sessions, s.id, s.title, points)
			add(&b.Models, "", s.model, points)
			add(&b.Machines, "", s.machine, points)
		}
	}
	if total == 0 {
		return b
	}
	parts := [2][4]float64{{.46, .35, .15, .04}, {.61, .22, .12, .05}}[window]
	for i, agent := range []string{"main", "general-purpose", "Explore", "Plan"} {
		add(&b.Agents, "", agent, total*parts[i])
	}
	b.Findings = findings(total, total*(1-parts[0]))
	for _, list := range []*[]tuidata.Share{&b.Projects, &b.Sessions, &b.Models, &b.Agents, &b.Machines} {
		slices.SortFunc(*list, func(a, b tuidata.Share) int { return cmp.Compare(*b.Points, *a.Points) })
		whole := total
		if project == "" {
			whole = used
			*list = append(*list, tuidata.Share{Name: "elsewhere", Points: new(used - total), Elsewhere: true})
		}
		for i, share := range *list {
			(*list)[i].Percent = 100 * *share.Points / whole
		}
	}
	return b
}

func add(list *[]tuidata.Share, id, name string, points float64) {
	at := slices.IndexFunc(*list, func(s tuidata.Share) bool { return s.Name == name })
	if at < 0 {
		at, *list = len(*list), append(*list, tuidata.Share{ID: id, Name: name, Points: new(0.0)})
	}
	*(*list)[at].Points += points
}

// findings makes up the causes of some points, of which agents took a part.
func findings(total, agents float64) []tuidata.Finding {
	// saved and before are multiples of the finding's points.
	finding := func(title string, points, saved, before float64, evidence, change string) tuidata.Finding {
		return tuidata.Finding{
			Title: title, Size: text.Points(points) + " points", Saving: text.Points(points*saved) + " points", Evidence: evidence, Change: change,
			Trend: fmt.Sprintf("This came to %s points (%s), against %s (%s) a week earlier.",
				text.Points(points), text.Percent(100*points/total), text.Points(points*before), text.Percent(100*points*before/total)),
		}
	}
	return []tuidata.Finding{
		finding("Opening context", total*0.26, 0.45, 0.96, "A typical conversation opened with 52k tokens. The largest part is the MCP server jira (23k, unused).",
			"Run /mcp disable jira."),
		finding("Long contexts", total*0.21, 0.4, 0.7, "Every request reads its whole context again. The longest was 361k tokens.",
			`Set "autoCompactWindow": 200000 in ~/.claude/settings.json.`),
		finding("Cache rebuilds", total*0.06, 0.6, 2.5, "The cache was lost 3 times, after a break.",
			"After a break, run /clear rather than go on with a long conversation."),
		finding("Agents (a trade)", agents, 0.2, 1.1, "Most were general-purpose agents on Opus.",
			`Set "CLAUDE_CODE_SUBAGENT_MODEL": "sonnet" under "env" in ~/.claude/settings.json.`),
	}
}
