package notify

import (
	"encoding/binary"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
)

func TestEpisodes(t *testing.T) {
	const none = -1
	type step struct {
		at, resets int // minutes after noon
		used       float64
		title      string
	}
	for name, steps := range map[string][]step{
		"orange, red, reset": {
			{0, 120, 60, ""}, {1, 120, 80, "ORANGE: 5-hour"}, {2, 120, 85, ""}, {3, 120, 100, "RED: 5-hour limit is spent"},
			{119, 0, none, ""}, {120, 0, none, "The 5-hour limit has reset"}, {121, 421, 1, ""},
		},
		"hovering about the line":       {{0, 120, 69, "ORANGE"}, {10, 120, 69, ""}, {11, 120, 72, ""}},
		"green in between":              {{0, 120, 69, "ORANGE"}, {80, 120, 69, ""}, {81, 120, 90, "ORANGE"}},
		"eased before its reset":        {{0, 120, 80, "ORANGE"}, {118, 120, 80, ""}, {120, 0, none, "The 5-hour"}},
		"never tight":                   {{0, 120, 60, ""}, {120, 0, none, ""}},
		"reset early":                   {{0, 120, 80, "ORANGE"}, {20, 320, 1, "The 5-hour"}, {120, 0, none, ""}},
		"reset early, in the same span": {{0, 120, 80, "ORANGE"}, {20, 120, 1, "The 5-hour"}, {120, 0, none, ""}},
		"reset long ago":                {{0, 120, 80, "ORANGE"}, {2000, 0, none, ""}},
		"a reset time that wavers":      {{0, 120, 80, "ORANGE"}, {1, 121, 81, ""}},
	} {
		t.Run(name, func(t *testing.T) {
			minute := func(n int) time.Time { return testkit.Noon().Add(time.Duration(n) * time.Minute) }
			replay := usage.Replay(config.Default())
			var before []episode
			for _, s := range steps {
				if s.used != none {
					replay(minute(s.at), usage.Reading{Key: usage.FiveHour, Used: s.used, ResetsAt: minute(s.resets), At: minute(s.at)})
				}
				snap := replay(minute(s.at))
				open, reset, turned := advance(before, snap)
				if title, _ := (news{snap: snap, reset: reset, turned: turned}).summary(); !strings.HasPrefix(title, s.title) || (title == "") != (s.title == "") {
					t.Errorf("at minute %d the title is %q, want %q", s.at, title, s.title)
				}
				before = open
			}
		})
	}
}

func TestAResetPromisesNoBudgetThatIsNotThere(t *testing.T) {
	now := testkit.Noon()
	snap := usage.NewSnapshot(config.Default(), now, usage.Reading{Key: usage.SevenDay, Used: 100, ResetsAt: now.Add(time.Hour), At: now})
	if _, body := (news{snap: snap, reset: []usage.Key{usage.FiveHour}}).summary(); !strings.HasPrefix(body, "Still red: weekly limit 100%") {
		t.Errorf("the body is %q", body)
	}
}

func TestManyWatchersShowOneNotification(t *testing.T) {
	m, cfg := testkit.NewMachine(t), config.Default()
	status := claudecode.ParseStatus(gjson.Parse(testkit.Payload("s", 1, testkit.Figure{Key: "five_hour", Used: 80, ResetsAt: m.Now.Add(2 * time.Hour)})))
	usage.Open(m.Env(), cfg).Snapshot(usage.Query{Status: &status, Passive: true})
	for want, desktop := range []bool{false, true} {
		cfg.Alerts.Desktop = desktop
		var shown atomic.Int64
		var watchers sync.WaitGroup
		for range 20 {
			watchers.Go(func() {
				out, store := newOutlets(m.Env(), cfg, true), usage.Open(m.Env(), cfg)
				if out.desktop == nil {
					return
				}
				out.desktop = func(_, _ string) error { shown.Add(1); return nil }
				if err := watch(store.Dir(), func() news { return news{snap: store.Snapshot(usage.Query{Passive: true})} }, out); err != nil {
					t.Error(err)
				}
			})
		}
		if watchers.Wait(); shown.Load() != int64(want) {
			t.Errorf("with desktop = %v, %d were shown", desktop, shown.Load())
		}
	}
}

func TestAFileNameIsNeverCode(t *testing.T) {
	const file = `/a'; $(calc) ".mp3`
	for system, want := range map[string]int{"darwin": 1, "linux": 2, "windows": 1} {
		commands := players(system, file)
		if len(commands) != want {
			t.Errorf("%s has the players %q", system, commands)
		}
		for _, args := range commands {
			if slices.ContainsFunc(args, func(arg string) bool { return arg != file && strings.Contains(arg, "calc") }) {
				t.Errorf("%s runs %q", system, args)
			}
		}
	}
}

func TestChimeIsAWholeWAVThatEndsInSilence(t *testing.T) {
	wav, le := chime(), binary.LittleEndian
	if string(wav[36:40]) != "data" || int(le.Uint32(wav[4:])) != len(wav)-8 || int(le.Uint32(wav[40:])) != len(wav)-44 {
		t.Fatalf("the header is %q for %d bytes", wav[:44], len(wav))
	}
	samples := make([]int16, (len(wav)-44)/2)
	if _, err := binary.Decode(wav[44:], le, samples); err != nil {
		t.Fatal(err)
	}
	if peak, last := slices.Max(samples), samples[len(samples)-1]; peak < 5000 || peak > 20000 || last != 0 {
		t.Errorf("the peak is %d and the last sample %d", peak, last)
	}
}
