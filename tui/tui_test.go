package tui

import (
	"errors"
	"fmt"
	"image/color"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/internal/tuidata"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
	"github.com/glidepath/glidepath/usage/theme"
)

// fake is a Source of fixed data, by account.
type fake struct {
	live     map[string]Live
	history  History
	spend    Spend
	projects map[string]Spend
	// acted lists what was done to rows of the Work view.
	acted []string
}

func (f *fake) Live(account string) Live             { return f.live[account] }
func (f *fake) History(Live) History                 { return f.history }
func (f *fake) Spend(Live) Spend                     { return f.spend }
func (f *fake) ProjectSpend(_ Live, id string) Spend { return f.projects[id] }
func (f *fake) Allow(Live) (string, error)           { return "opened", nil }
func (f *fake) Refresh(Live) (string, error)         { return "", errors.New("no network") }

func reading(key usage.Key, used float64, left, age time.Duration) usage.Reading {
	return usage.Reading{Key: key, Used: used, ResetsAt: testkit.Noon().Add(left), At: testkit.Noon().Add(-age)}
}

func liveOf(readings ...usage.Reading) Live {
	return Live{Snapshot: usage.NewSnapshot(config.Default(), testkit.Noon(), readings...)}
}

func usual() Live {
	return liveOf(reading(usage.FiveHour, 80, 2*time.Hour, 0), reading(usage.SevenDay, 41, 96*time.Hour, 0))
}

// open starts a dashboard in a side pane.
func open(live Live, height int) *model {
	m := newModel(&fake{live: map[string]Live{"": live}}, theme.Look{})
	m.Update(tea.WindowSizeMsg{Width: 36, Height: height})
	return m
}

// press returns the command of the last key. A key's text is all that names it.
func press(m *model, keys ...string) (cmd tea.Cmd) {
	for _, key := range keys {
		_, cmd = m.Update(tea.KeyPressMsg{Text: key})
	}
	return cmd
}

// shows checks the frame for phrases, however they wrap. One that starts with ! must be missing.
func shows(t *testing.T, m *model, phrases ...string) {
	t.Helper()
	flat := strings.Join(strings.Fields(m.View().Content), " ")
	for _, phrase := range phrases {
		if words, missing := strings.CutPrefix(phrase, "!"); strings.Contains(flat, words) == missing {
			t.Errorf("want %q in:\n%s", phrase, m.View().Content)
		}
	}
}

func TestVerdictAndAllowance(t *testing.T) {
	for _, c := range []struct {
		usage.Reading
		want []string
	}{
		{reading(usage.FiveHour, 80, 2*time.Hour, 0), []string{"ORANGE", "5h runs out about 13:02, 58m early", "10% an hour", "resets 14:00 in 2h00m"}},
		{reading(usage.FiveHour, 20, 2*time.Hour, 0), []string{"GREEN", "5h is on pace, heading for 27%", "40% an hour"}},
		{reading(usage.FiveHour, 70, 20*time.Minute, 0), []string{"30% in 20m"}},
		{reading(usage.FiveHour, 107, time.Hour, 0), []string{"RED", "5h is spent until 13:00", "107%", "spent until 13:00", "!nothing for"}},
		{reading(usage.SevenDay, 70, 96*time.Hour, 0), []string{"7.5% a day"}},
		{usage.Reading{Key: usage.FiveHour, At: testkit.Noon()}, []string{"limit has not started", "starts with the next prompt", "!burn-up"}},
	} {
		shows(t, open(liveOf(c.Reading), 50), c.want...)
	}
}

func TestAllowanceCountsWorkingDaysOnly(t *testing.T) {
	cfg := config.Default()
	cfg.Week.Off[time.Saturday], cfg.Week.Off[time.Sunday] = true, true
	// From Friday noon to Tuesday noon are two working days.
	live := Live{Snapshot: usage.NewSnapshot(cfg, testkit.Noon(), reading(usage.SevenDay, 70, 96*time.Hour, 0))}
	shows(t, open(live, 50), "15% a day")
}

func TestStatesSayWhatToDo(t *testing.T) {
	polled := func(live Live, state quota.PollState) Live {
		live.Snapshot.Poll = quota.Poll{State: state, NextAt: testkit.Noon().Add(10 * time.Minute)}
		return live
	}
	spendOnly, misconfigured := liveOf(), usual()
	spendOnly.Snapshot.Credits = &quota.Credits{Used: 12, Currency: "USD", Decimals: 2}
	unreadable := liveOf()
	unreadable.Snapshot.StateErr = errors.New("permission denied")
	misconfigured.Problems = []string{"config.toml:3: no such key"}
	for name, c := range map[string]struct {
		live Live
		want []string
	}{
		"loading":      {liveOf(), []string{"UNKNOWN", "Loading your usage", "glidepath doctor", "!0%"}},
		"empty":        {polled(liveOf(), quota.PollOff), []string{"No reading yet", "glidepath install", "!0%"}},
		"stale":        {liveOf(reading(usage.FiveHour, 40, time.Hour, 47*time.Minute)), []string{"figures are 47m old", "send a prompt", "40%"}},
		"offline":      {polled(usual(), quota.PollFailed), []string{"failed, next try 12:10", "check the network", "80%"}},
		"rate-limited": {polled(usual(), quota.PollRateLimited), []string{"Rate-limited, next try 12:10", "backs off"}},
		"logged out":   {polled(liveOf(), quota.PollNoLogin), []string{"Not logged in", "/login", "!next try"}},
		"spend only":   {spendOnly, []string{"only spend", "USD 12.00"}},
		"bad state":    {unreadable, []string{"permission denied", "how to mend it"}},
		"bad config":   {misconfigured, []string{"config.toml:3: no such key"}},
	} {
		t.Run(name, func(t *testing.T) { shows(t, open(c.live, 50), c.want...) })
	}
}

func TestSlowDataComesLater(t *testing.T) {
	m := open(usual(), 30)
	press(m, "2")
	shows(t, m, "Reading the ledger")
	m.Update(spendLoaded{m.live, Spend{Err: errors.New("disk fault")}})
	shows(t, m, "disk fault", "glidepath doctor")
	m.Update(spendLoaded{m.live, Spend{}})
	shows(t, m, "No request counted yet")
	m.Update(spendLoaded{m.live, Spend{Limits: map[usage.Key]tuidata.Breakdown{usage.FiveHour: {ByPrice: true, Projects: []tuidata.Share{{Name: "api", Percent: 100}}}}}})
	shows(t, m, "shares of the list price", "100%", "!0.0")
	press(m, "3")
	shows(t, m, "Reading the history")
	m.Update(historyLoaded{m.live, History{}})
	shows(t, m, "No readings yet")
}

func TestLongListsAreSummedUp(t *testing.T) {
	var list []tuidata.Share
	for i := range 30 {
		list = append(list, tuidata.Share{Name: fmt.Sprint("p", i), Points: new(2.0), Percent: 3})
	}
	m := open(usual(), 20)
	m.Update(spendLoaded{m.live, Spend{Limits: map[usage.Key]tuidata.Breakdown{usage.FiveHour: {Projects: list}}}})
	press(m, "2")
	shows(t, m, "p8", "!p9", "21 more", "42.0")
}

func TestKeysChangeViewAndLimit(t *testing.T) {
	m := open(usual(), 50)
	for _, step := range [][2]string{
		{"right", "week burn-up"}, {"l", "5h burn-up"}, {"left", "week burn-up"}, {"tab", "Reading the ledger"}, {"shift+tab", "week burn-up"},
		{"shift+tab", "No session is open"}, {"tab", "burn-up"}, {"3", "Reading the history"}, {"?", "switch account"}, {"esc", "Reading the history"},
		{"esc", "!Keys"}, {"s", "there is no other account"}, {"x", "!no other account"},
	} {
		press(m, step[0])
		shows(t, m, step[1])
	}
	m.Update(tea.MouseClickMsg{X: 30, Y: 1})
	shows(t, m, "No session is open")
	for _, key := range []string{"q", "ctrl+c"} {
		if _, quits := press(m, key)().(tea.QuitMsg); !quits {
			t.Errorf("%s does not quit", key)
		}
	}
}

func TestScrollingStopsAtTheEnds(t *testing.T) {
	live := usual()
	for i := range 20 {
		live.Sessions = append(live.Sessions, tuidata.Session{Project: fmt.Sprint("p", i)})
	}
	m := open(live, 20)
	top := m.View().Content
	press(m, "k", "up")
	if m.View().Content != top {
		t.Error("it scrolled above the top")
	}
	press(m, "j")
	shows(t, m, "!runs out")
	press(m, "end", "down", "down")
	shows(t, m, "p19", "!↓")
	press(m, "k")
	shows(t, m, "↓1")
	m.Update(tea.MouseWheelMsg{Button: tea.MouseWheelUp})
	shows(t, m, "↓4")
	m.Update(tea.WindowSizeMsg{Width: 36, Height: 80})
	shows(t, m, "runs out", "p19")
}

func TestActionsAnswerInTheFooter(t *testing.T) {
	m := open(usual(), 30)
	m.Update(press(m, "a")())
	shows(t, m, "opened")
	refresh := press(m, "r")
	shows(t, m, "refreshing")
	m.Update(refresh())
	m.Update(messageExpired(1)) // of the earlier answer
	shows(t, m, "error: no network")
	m.Update(messageExpired(2))
	shows(t, m, "!no network", "? help")
}

func TestAccountsNeverMix(t *testing.T) {
	accounts := []quota.Account{{Key: "w", Label: "work@example.com"}, {Key: "h", Label: "home@example.com"}}
	work, home := usual(), liveOf(reading(usage.FiveHour, 12, time.Hour, 0))
	work.Account, work.Accounts, home.Account, home.Accounts = accounts[0], accounts, accounts[1], accounts
	m := open(work, 40)
	m.source.(*fake).live["h"] = home
	m.Update(historyLoaded{work, History{}})
	shows(t, m, "work@example.com", "80%")

	m.Update(press(m, "s")())
	m.Update(liveLoaded{"", work, true}) // both were asked for before the key
	m.Update(historyLoaded{work, History{}})
	shows(t, m, "home@example.com", "12%", "!ORANGE", "Not the login in use here")
	press(m, "3")
	shows(t, m, "Reading the history")
	m.Update(press(m, "s")())
	shows(t, m, "work@example.com")
}

func TestSixteenColoursKeepOrangeFromRed(t *testing.T) {
	m := newModel(&fake{}, theme.New("default", false, true))
	m.Update(tea.ColorProfileMsg{Profile: colorprofile.ANSI})
	if orange, red := m.look.Color(theme.Orange), m.look.Color(theme.Red); len(orange) != 1 || len(red) != 1 || orange == red {
		t.Errorf("orange is %s and red is %s", orange, red)
	}
}

func TestColoursFollowTheBackground(t *testing.T) {
	look := theme.New("default", false, true)
	for _, c := range []struct {
		answer tea.Msg
		want   theme.Look
	}{
		{nil, look},
		{tea.BackgroundColorMsg{Color: color.Black}, look.OnBackground(true)},
		{tea.BackgroundColorMsg{Color: color.White}, look.OnBackground(false)},
	} {
		m := newModel(&fake{live: map[string]Live{"": usual()}}, look)
		m.Update(tea.WindowSizeMsg{Width: 36, Height: 30})
		m.Update(c.answer)
		shows(t, m, "38;5;"+c.want.Color(theme.Accent)+"mNow")
	}
}
