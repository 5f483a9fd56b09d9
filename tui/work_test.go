package tui

import (
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/internal/tuidata"
	"github.com/glidepath/glidepath/usage/theme"
)

func (f *fake) note(what string, w tuidata.Work) (string, error) {
	f.acted = append(f.acted, what+" "+w.ID)
	return "done: " + what, nil
}

func (f *fake) GoOn(_ Live, w tuidata.Work) (string, error)        { return f.note("go", w) }
func (f *fake) ToggleSpare(_ Live, w tuidata.Work) (string, error) { return f.note("spare", w) }
func (f *fake) Dismiss(_ Live, w tuidata.Work) (string, error)     { return f.note("dismiss", w) }

func (f *fake) Resume(_ Live, w tuidata.Work) (*exec.Cmd, error) {
	_, _ = f.note("resume", w)
	return nil, errors.New("its folder is gone")
}

func working() Live {
	live := usual()
	live.Work = []tuidata.Work{
		{ID: "a", Title: "Fix the login", Project: "api", State: tuidata.Working, Agents: 2, Sessions: []string{"a"}, Decisions: []tuidata.Decision{{At: testkit.Noon(), Reason: "It asked."}}},
		{ID: "b", Project: "web", State: tuidata.Waiting, Waiting: quota.Waiting{Agents: 3, Until: testkit.Noon().Add(2 * time.Hour)}, Reason: "The week is nearly spent."},
		{ID: "c", Job: true, State: tuidata.Stopped, Ended: testkit.Noon().Add(-time.Hour), Resume: "glidepath resume c", Sessions: []string{"c1", "c2"}},
		{ID: "d", Job: true, Title: "Tidy up", State: tuidata.Finished},
	}
	return live
}

func TestWorkIsOnTheSnapshotsClock(t *testing.T) {
	live := working()
	live.Snapshot.Clock = "12h"
	m := open(live, 50)
	press(m, "4")
	shows(t, m, "3 agents wait until 2:00pm", "stopped 11:00am", "12:00pm It asked.")
}

// act presses a key, and hands the dashboard the answer if there is one.
func act(m *model, key string) {
	if cmd := press(m, key); cmd != nil {
		m.Update(cmd())
	}
}

func TestWorkSaysWhatEachRowIsDoing(t *testing.T) {
	m := open(working(), 46)
	press(m, "4")
	shows(t, m, "▸ ● Fix the login ? 2 agents at work · api", "◔ New session ? 3 agents wait until 14:00", "■ Job c ? stopped 11:00 · job", "✓ Tidy up", "12:00 It asked.")
	m.Update(spendLoaded{m.live, Spend{Today: map[string]tuidata.Share{"a": {Points: new(4.2)}, "c1": {Points: new(1.0)}, "c2": {Points: new(2.5)}}}})
	shows(t, m, "Fix the login 4.2", "New session 0.0", "Job c 3.5", "Today it has used 4.2 points of the week.")
	press(m, "j")
	shows(t, m, "▸ ◔ New session", "The week is nearly spent.", "g lets it go on now", "!It asked.", "!money")
}

func TestKeysActOnTheSelectedRowAlone(t *testing.T) {
	m := open(working(), 46)
	for key := range strings.FieldsSeq("g 4 d j g p j g d j g p d") {
		act(m, key)
	}
	if got, want := m.source.(*fake).acted, []string{"go b", "spare b", "resume c", "dismiss c"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	press(m, "k")
	act(m, "g")
	shows(t, m, "error: its folder is gone")
}

func TestThePointerStaysOnItsRowAsRowsMove(t *testing.T) {
	m := open(working(), 46)
	press(m, "4")
	moved := working()
	slices.Reverse(moved.Work)
	m.Update(liveLoaded{Live: moved})
	shows(t, m, "▸ ● Fix the login")
	m.Update(tea.MouseClickMsg{X: 5, Y: slices.IndexFunc(strings.Split(m.content, "\n"), func(row string) bool { return strings.Contains(row, "3 agents wait") })})
	shows(t, m, "▸ ◔ New session")
}

func TestALongListLeavesRoomForTheDetail(t *testing.T) {
	live := usual()
	for i := range 40 {
		live.Work = append(live.Work, tuidata.Work{ID: fmt.Sprint(i), Title: fmt.Sprint("Task ", i+1), Reason: fmt.Sprintf("Reason %d.", i+1)})
	}
	m := open(live, 24)
	press(m, "4")
	for i := 1; i <= 40; i++ {
		shows(t, m, fmt.Sprintf("Work %d of 40", i), fmt.Sprintf("▸ ○ Task %d ", i), fmt.Sprintf("Reason %d.", i))
		press(m, "down")
	}
}

func TestGoingOnSaysWhenItCostsMoney(t *testing.T) {
	live := working()
	live.Snapshot.Credits = &quota.Credits{CanPay: true}
	m := open(live, 46)
	press(m, "4", "j")
	shows(t, m, "g lets it go on now, which costs money")
}

func TestRowsOfAPlainSourceHaveNoKeys(t *testing.T) {
	m := newModel(struct{ Source }{&fake{live: map[string]Live{"": working()}}}, theme.Look{})
	m.Update(tea.WindowSizeMsg{Width: 80, Height: 30})
	if press(m, "4", "g") != nil {
		t.Error("g does something")
	}
	shows(t, m, "Fix the login", "!go on", "!spare")
}
