package status

import (
	"strings"
	"testing"
	"time"

	gatestore "github.com/glidepath/glidepath/cmd/internal/gate/store"
	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
	"github.com/glidepath/glidepath/usage/theme"
)

// The store makes no such key, but the formats do not count on that.
func TestAHostileNameStaysText(t *testing.T) {
	now := testkit.Noon()
	snap := usage.NewSnapshot(config.Default(), now, usage.Reading{
		Key: "seven_day_x#(id)\"\\\n\x1b<b>", Used: 107, ResetsAt: now.Add(time.Hour), At: now,
	})
	for format, want := range map[string]string{
		"tmux":       `X##(id)"\ <b> 107%` + "\n",
		"waybar":     `X#(id)\u0026#34;\\ \u0026lt;b\u0026gt; 107%`,
		"prometheus": `used_ratio{limit="seven_day_x#(id)\"\\\n` + "\x1b<b>\"} 1\n",
	} {
		var out strings.Builder
		if err := Write(&out, format, Account{Current: true, Snapshot: snap}, theme.Look{}); err != nil || !strings.Contains(out.String(), want) {
			t.Errorf("%s gives %q, %v; want it to hold %q", format, out.String(), err, want)
		}
	}
}

func TestEveryFormatSaysWhoWaits(t *testing.T) {
	now := testkit.Noon()
	snap := usage.NewSnapshot(config.Default(), now, usage.Reading{Key: usage.FiveHour, Used: 97, ResetsAt: now.Add(140 * time.Minute), At: now})
	snap.Waiting = quota.Waiting{Agents: 3, Until: now.Add(140*time.Minute - time.Second)}
	for format, want := range map[string]string{
		"text":       "waiting 3 agents wait until 14:20; /glidepath-go lets a session go on\n",
		"json":       "\"waiting\": {\n    \"agents\": 3,\n    \"until\": \"2026-12-25T14:20:00Z\"\n  }",
		"tmux":       "RED 5h 97% 2h20m · 3 agents wait until 14:20\n",
		"waybar":     `\n3 agents wait until 14:20; /glidepath-go`,
		"prometheus": "\nglidepath_waiting_agents 3\n",
	} {
		var out strings.Builder
		if err := Write(&out, format, Account{Current: true, Snapshot: snap}, theme.Look{}); err != nil || !strings.Contains(out.String(), want) {
			t.Errorf("%s gives %q, %v; want it to hold %q", format, out.String(), err, want)
		}
	}
}

func TestEveryFormatGivesTodayAndWhatWillExpire(t *testing.T) {
	now := testkit.Noon()
	week := func(used float64, age time.Duration) usage.Reading {
		return usage.Reading{Key: usage.SevenDay, Used: used, ResetsAt: now.Add(10 * time.Hour), At: now.Add(-age)}
	}
	snap := usage.NewSnapshot(config.Default(), now, week(33, 15*time.Hour), week(40, 0))
	for format, want := range map[string]string{
		"text":       "today   7 of 64 points of the week, 57 left of the allowance\nunused  About 57% of the week will expire unused at 22:00;",
		"json":       "\"today\": {\n    \"used\": 7,\n    \"allowance\": 64\n  },\n  \"expiring\": 57.4,",
		"tmux":       " · today 7 of 64 · ~57% will expire unused\n",
		"waybar":     `\nToday has used 7 points of the week, out of an allowance of 64\nAbout 57% of the week`,
		"prometheus": "\nglidepath_today_allowance_ratio 0.64\n",
	} {
		var out strings.Builder
		if err := Write(&out, format, Account{Current: true, Snapshot: snap}, theme.Look{}); err != nil || !strings.Contains(out.String(), want) {
			t.Errorf("%s gives %q, %v; want it to hold %q", format, out.String(), err, want)
		}
	}
}

func TestUnfinishedWorkSaysHowToGoOn(t *testing.T) {
	now := testkit.Noon()
	account := Account{
		Current: true, Snapshot: usage.NewSnapshot(config.Default(), now),
		Unfinished: gatestore.Unfinished{Count: 3, ID: "7q2m", Dir: "/home/dev/a\x1bpi", At: now.Add(-9 * time.Hour)},
	}
	for format, want := range map[string]string{
		"text":   "unfinished a job in api stopped at 03:00; `glidepath resume 7q2m` goes on with it, and `glidepath jobs` lists 2 more\n",
		"json":   `"unfinished": 3`,
		"waybar": "a job in api stopped at 03:00",
	} {
		var out strings.Builder
		if err := Write(&out, format, account, theme.Look{}); err != nil || !strings.Contains(out.String(), want) {
			t.Errorf("%s gives %q, %v; want it to hold %q", format, out.String(), err, want)
		}
	}
}
