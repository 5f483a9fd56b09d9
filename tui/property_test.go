package tui

import (
	"errors"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode"

	"pgregory.net/rapid"

	"github.com/glidepath/glidepath/internal/draw"
	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/internal/tuidata"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/pace"
	"github.com/glidepath/glidepath/usage/theme"
)

// anyScreen draws data of every shape, whose text from outside is made of some runes.
func anyScreen(t *rapid.T, runes string, look theme.Look) *model {
	word := func() string { return rapid.StringOfN(rapid.RuneFrom([]rune(runes)), 0, 60, -1).Draw(t, "text") }
	upTo := func(most int) int { return rapid.IntRange(0, most).Draw(t, "number") }
	often := func() bool { return upTo(5) < 5 }
	minutes := func(most time.Duration) time.Duration {
		return time.Duration(1+upTo(int(most.Minutes())-1)) * time.Minute
	}

	var readings []usage.Reading
	history, spend := History{Trails: map[usage.Key][]usage.Reading{}}, Spend{Limits: map[usage.Key]tuidata.Breakdown{}}
	gate := tuidata.Gate{Mode: word(), Summary: word(), Reserved: map[usage.Key]float64{}, Fits: []tuidata.Fit{{Agents: upTo(10_000)}, {Model: word()}}[:upTo(2)]}
	shares := func() (list []tuidata.Share) {
		for range upTo(12) {
			list = append(list, tuidata.Share{ID: word(), Name: word(), Guessed: !often(), Points: []*float64{nil, new(float64(upTo(999)))}[upTo(1)], Percent: float64(upTo(100))})
		}
		return list
	}
	for _, key := range []usage.Key{usage.FiveHour, usage.SevenDay, "seven_day_fable", "seven_day_a_model_with_a_long_name"} {
		if !often() {
			continue
		}
		r := reading(key, float64(upTo(130)), minutes(key.Length()+time.Hour), minutes(time.Hour))
		for i := upTo(30); i > 0; i-- {
			past := r
			past.Used, past.At = float64(upTo(110)), testkit.Noon().Add(time.Hour-minutes(2*key.Length()))
			history.Trails[key] = append(history.Trails[key], past)
			past.ResetsAt = r.ResetsAt.Add(-time.Duration(i) * key.Length())
			history.Windows.Add(past)
			history.Hours[upTo(6)][upTo(23)] = past.Used
		}
		if !often() {
			r.ResetsAt = time.Time{}
		}
		readings, gate.Reserved[key] = append(readings, r), float64(upTo(200))
		spend.Limits[key] = tuidata.Breakdown{
			Projects: shares(), Sessions: shares(), Models: shares(), Agents: shares(), Unseen: float64(upTo(50)), ByPrice: !often(), Missing: word(), Machines: shares(),
			Findings: []tuidata.Finding{{Title: word(), Size: word(), Saving: word(), Trend: word(), Evidence: word(), Change: word()}, {Title: word()}}[:upTo(2)],
		}
	}

	live := liveOf(readings...)
	if _, found := live.Snapshot.Limit(usage.FiveHour); !found && often() {
		live.Snapshot.NotStarted = []usage.Key{usage.FiveHour}
	}
	live.Demo, live.Plan, live.Account = !often(), word(), quota.Account{Label: word()}
	live.Accounts, live.Problems = []quota.Account{live.Account, {}}[upTo(1):], []string{word()}[:upTo(1)]
	live.Snapshot.Poll.State = []quota.PollState{quota.PollOK, "", quota.PollFailed, quota.PollNoLogin}[upTo(3)]
	if often() {
		live.Snapshot.Credits = &quota.Credits{Used: float64(upTo(1e6)), Limit: new(float64(upTo(1e6))), Currency: word(), Decimals: 2}
	}
	for range upTo(22) {
		fill := []quota.Context{{}, {Tokens: new(int64(upTo(2e6)))}, {Percent: new(float64(upTo(1000)))}}[upTo(2)]
		live.Sessions = append(live.Sessions, tuidata.Session{Project: word(), Model: word(), Context: fill, Agents: upTo(200), Busy: often(), Neighbor: !often()})
	}
	for range upTo(10) {
		gate.Decisions = append(gate.Decisions, tuidata.Decision{At: testkit.Noon().Add(-minutes(48 * time.Hour)), Verdict: word(), Zone: pace.Zone(upTo(4)), Reason: word()})
	}
	spend.Today = map[string]tuidata.Share{"": {Points: new(float64(upTo(999))), Guessed: !often()}}
	for range upTo(12) {
		soon := testkit.Noon().Add(minutes(200 * time.Hour))
		live.Work = append(live.Work, tuidata.Work{
			ID: word(), Job: !often(), Title: word(), Project: word(), State: tuidata.WorkState(upTo(int(tuidata.Failed))), Agents: upTo(200),
			Waiting: quota.Waiting{Agents: upTo(200), Until: soon}, Reason: word(), Ended: testkit.Noon().Add(-minutes(400 * time.Hour)),
			Resume: word(), Spare: !often(), FreeUntil: []time.Time{{}, soon}[upTo(1)], Sessions: []string{""}, Decisions: gate.Decisions,
		})
	}
	if !often() {
		live.Snapshot.Waiting = quota.Waiting{Agents: upTo(200), Until: testkit.Noon().Add(minutes(200 * time.Hour))}
	}
	for range upTo(3) {
		live.Overview = append(live.Overview, tuidata.AccountSummary{Account: live.Account, Plan: word(), Snapshot: live.Snapshot})
	}
	live.Gate = gate
	if !often() {
		history.Err, spend.Err, live.Gate.OpenUntil = errors.New(word()), errors.New(word()), testkit.Noon().Add(time.Hour)
	}
	s := newModel(&fake{live: map[string]Live{"": live}}, look)
	s.chosen = []usage.Key{"", usage.SevenDay, "seven_day_fable"}[upTo(2)]
	if !often() {
		s.spendPage.opened, s.spendPage.projectSpend = &tuidata.Share{Name: word()}, &spend
	}
	if often() {
		s.history, s.spend = &history, &spend
	}
	if !often() {
		s.message = word()
	}
	return s
}

// eachPage draws every view and the help, at a size.
func eachPage(t *rapid.T, s *model, minWidth int, check func()) {
	for range 3 {
		s.width = rapid.OneOf(rapid.IntRange(28, 80), rapid.IntRange(minWidth, 260)).Draw(t, "width")
		s.height = rapid.OneOf(rapid.IntRange(24, 60), rapid.IntRange(0, 90)).Draw(t, "height")
		for v := range views + 1 {
			s.current, s.showHelp = v%views, v == views
			s.layOut()
			s.viewport.SetYOffset(rapid.IntRange(0, 60).Draw(t, "scroll"))
			check()
		}
	}
}

func TestNoFrameExceedsItsSize(t *testing.T) {
	colours := regexp.MustCompile("\x1b\\[[0-9;]*m")
	testkit.Check(t, func(t *rapid.T) {
		s := anyScreen(t, "ab- 予算👩‍💻\x1b[2J\n\r\a\u009b\u202e", theme.New("default", rapid.Bool().Draw(t, "ascii"), rapid.Bool().Draw(t, "colour")))
		eachPage(t, s, 1, func() {
			rows := strings.Split(s.frame(), "\n")
			if s.height > 0 && len(rows) != s.height {
				t.Fatalf("%d rows on a screen of %d", len(rows), s.height)
			}
			for _, row := range rows {
				if draw.HasColor(s.look) {
					row = colours.ReplaceAllString(row, "")
				}
				if text.Width(row) > s.width || row != text.Clean(row) {
					t.Fatalf("%v, at width %d: %q", s.current, s.width, row)
				}
			}
		})
	})
}

// The frame would cut a row that is too long, and a figure with it.
func TestFromTheLeastWidthNothingIsCut(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		s := anyScreen(t, "ab- ", theme.Look{ASCII: true})
		eachPage(t, s, 28, func() {
			for row := range strings.SplitSeq(joinRows(s.header().view(), s.viewport.GetContent(), s.footer().view()), "\n") {
				if text.Width(strings.TrimRight(row, " ")) > s.innerWidth() || strings.ContainsFunc(row, func(r rune) bool { return r > unicode.MaxASCII }) {
					t.Fatalf("%v, in %d columns of ASCII: %q", s.current, s.innerWidth(), row)
				}
			}
		})
	})
}
