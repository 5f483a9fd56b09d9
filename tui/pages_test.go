package tui

import (
	"fmt"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/internal/tuidata"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/pace"
	"github.com/glidepath/glidepath/usage/theme"
)

func TestOnlyAWindowThatRanOutReachesTheTop(t *testing.T) {
	for used, top := range map[float64]string{96: "100 ┤▆▆", 100: "100 ┤██"} {
		r := reading(usage.FiveHour, used, 3*time.Hour, 0)
		m := open(liveOf(r), 40)
		if m.live.Snapshot.Zone() != pace.Red {
			t.Fatalf("%g%% is not red", used)
		}
		var history tuidata.HistoryBuilder
		history.Add(r, time.UTC)
		m.Update(historyLoaded{m.live, history.History()})
		press(m, "3")
		shows(t, m, top)
	}
}

func TestWaitingShowsInNow(t *testing.T) {
	live := usual()
	live.Snapshot.Waiting = quota.Waiting{Agents: 3, Until: testkit.Noon().Add(2 * time.Hour)}
	m := open(live, 30)
	shows(t, m, "3 agents wait until 14:00", "press a to let them go", "a let go", "!money")
	live.Snapshot.Credits = &quota.Credits{CanPay: true}
	m.Update(liveLoaded{Live: live})
	shows(t, m, "costs money")
	live.Snapshot.Credits = nil
	m.Update(liveLoaded{Live: live})
	m.Update(tea.WindowSizeMsg{Width: 80, Height: 30})
	shows(t, m, "the Work view says why")

	live.Gate.OpenUntil = testkit.Noon().Add(time.Hour)
	m.Update(liveLoaded{Live: live})
	shows(t, m, "3 agents wait", "!press a")
	m.Update(liveLoaded{Live: usual()})
	shows(t, m, "!wait until")
}

func TestTheFiveHourBarStaysAfterItsReset(t *testing.T) {
	ended := reading(usage.FiveHour, 90, -time.Minute, time.Hour)
	shows(t, open(liveOf(ended, reading(usage.SevenDay, 41, 96*time.Hour, 0)), 40), "5h not started", "41%", "! 0%", "!90%")
	shows(t, open(liveOf(ended), 40), "5h not started", "!No reading yet", "!0%")
}

func TestNowShowsTodayAndWhatWillExpire(t *testing.T) {
	shows(t, open(liveOf(reading(usage.SevenDay, 25, 96*time.Hour, 14*time.Hour), reading(usage.SevenDay, 52, 96*time.Hour, 0)), 40), "27 of 16", "!expire")
	shows(t, open(liveOf(reading(usage.SevenDay, 40, 10*time.Hour, 0)), 40), "About 57% of the week will expire unused at 22:00.", "run --spare")
	shows(t, open(liveOf(reading(usage.FiveHour, 40, time.Hour, 0)), 40), "!today")
}

func TestNoRateIsOfferedWhileTheWeekIsSpent(t *testing.T) {
	for _, short := range []usage.Reading{reading(usage.FiveHour, 20, 2*time.Hour, 0), {Key: usage.FiveHour, At: testkit.Noon()}} {
		for _, width := range []int{36, 90, 160} {
			m := open(liveOf(short, reading(usage.SevenDay, 100, 48*time.Hour, 0), reading("seven_day_fable", 10, 48*time.Hour, 0)), 44)
			m.Update(tea.WindowSizeMsg{Width: width, Height: 44})
			press(m, "left")
			shows(t, m, "the week is spent", "!an hour", "!a day", "!next prompt")
		}
	}
}

func TestGateWords(t *testing.T) {
	live := usual()
	live.Gate = tuidata.Gate{Summary: "gate passes agents, since you have said yes", Next: tuidata.Decision{Verdict: "tell"}, Fits: []tuidata.Fit{{}, {Model: "haiku", Agents: 3}}}
	m := open(live, 30)
	shows(t, m, "gate passes ─", "!warns")
	press(m, "4")
	shows(t, m, "The gate passes agents, since you have said yes.", "There is room for 3 more on Haiku before it steps in.")
}

func TestADecisionIsNeverInTheFuture(t *testing.T) {
	live := usual()
	live.Gate.Decisions = []tuidata.Decision{{At: testkit.Noon().Add(-time.Second), Reason: "It passed."}}
	m := open(live, 40)
	press(m, "4")
	shows(t, m, "11:59 It passed.")
}

func TestNoRunOutIsShownBelowOrange(t *testing.T) {
	m := open(liveOf(reading(usage.SevenDay, 50, 110*time.Hour, 0)), 40)
	l := m.live.Snapshot.Limits[0]
	if _, runsOut := l.RunsOut(); !runsOut || l.Zone >= pace.Orange {
		t.Fatalf("the case needs a forecast of 100 below orange: %v is %v", l, l.Zone)
	}
	shows(t, m, "!early", "100% │", "! out │", "!heading for 100%")
}

func fiveHours(b tuidata.Breakdown) Spend {
	return Spend{Limits: map[usage.Key]tuidata.Breakdown{usage.FiveHour: b}}
}

func TestSpendShowsFindingsAndGuesses(t *testing.T) {
	m := open(usual(), 40)
	m.Update(spendLoaded{m.live, fiveHours(tuidata.Breakdown{
		Projects: []tuidata.Share{{Name: "api", Points: new(80.6), Guessed: true, Percent: 100}},
		Findings: []tuidata.Finding{{Title: "Long contexts", Size: "12.4 points", Change: "Clear between tasks."}},
	})})
	press(m, "2")
	shows(t, m, "~81", "!80.6", "Long contexts 12.4", "Clear between tasks.")
}

func TestEnterOpensAProject(t *testing.T) {
	var projects []tuidata.Share
	for i := range 30 {
		projects = append(projects, tuidata.Share{ID: fmt.Sprint("/p", i), Name: fmt.Sprint("p", i), Points: new(2.0), Percent: 3})
	}
	m := open(usual(), 20)
	m.source.(*fake).projects = map[string]Spend{"/p29": fiveHours(tuidata.Breakdown{
		Projects: projects[29:], Sessions: []tuidata.Share{{Name: "Fix the login"}}, Agents: []tuidata.Share{{Name: "Explore"}},
	})}
	m.Update(spendLoaded{m.live, fiveHours(tuidata.Breakdown{Projects: append(projects, tuidata.Share{Name: "elsewhere", Elsewhere: true})})})
	press(m, "2", "up")
	shows(t, m, "▸ p0", "enter open")

	late := press(m, "enter")
	press(m, "esc")
	press(m, strings.Fields(strings.Repeat("down ", 40))...)
	shows(t, m, "▸ p29")
	load := press(m, "enter")
	m.Update(late())
	shows(t, m, "Reading the ledger")
	m.Update(load())
	shows(t, m, "5h › p29", "Fix the login", "Explore", "esc back", "!Projects")
	press(m, "right")
	shows(t, m, "made no request in this window")
	press(m, "left", "esc")
	shows(t, m, "Projects", "▸ p29")
}

func TestProjectsOfAPlainSourceDoNotOpen(t *testing.T) {
	m := newModel(struct{ Source }{&fake{live: map[string]Live{"": usual()}}}, theme.Look{})
	m.Update(tea.WindowSizeMsg{Width: 36, Height: 30})
	m.Update(spendLoaded{m.live, fiveHours(tuidata.Breakdown{Projects: []tuidata.Share{{ID: "/api", Name: "api"}}})})
	press(m, "2", "enter")
	shows(t, m, "Projects", "!▸", "!enter open")
}

func TestAccountsStandSideBySide(t *testing.T) {
	live := usual()
	m := open(live, 30)
	press(m, "5")
	shows(t, m, "burn-up", "!Accounts")

	live.Account = quota.Account{Key: "w", Name: "work"}
	live.Overview = []tuidata.AccountSummary{
		{Account: live.Account, Plan: "Max 5x", Snapshot: live.Snapshot},
		{Account: quota.Account{Key: "h", Name: "home"}, Plan: "Pro", Snapshot: liveOf(reading(usage.FiveHour, 12, time.Hour, 0)).Snapshot},
		{Account: quota.Account{Key: "o", Label: "old@example.com"}, Plan: "", Snapshot: liveOf().Snapshot},
	}
	m.Update(liveLoaded{Live: live})
	m.Update(tea.WindowSizeMsg{Width: 130, Height: 30})
	press(m, "5")
	shows(t, m, "▸ work ─", "ORANGE home ─", "GREEN old@example.com ─", "UNKNOWN", "80%", "12%", "no current reading")

	m.Update(liveLoaded{Live: usual()})
	shows(t, m, "even pace", "!Accounts")
}
