package usage

import (
	"maps"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/usage/config"
	"github.com/glidepath/glidepath/usage/pace"
)

// polled returns a machine on which the 5-hour limit is at 99%.
func polled(t *testing.T) (*testkit.Machine, *Store) {
	m := testkit.NewMachine(t)
	store := Open(m.Env(), config.Config{})
	if _, err := store.inner().RecordReply([]byte(`{"five_hour": {"utilization": 99, "resets_at": "2026-12-25T13:00:00Z"}}`), m.Now); err != nil {
		t.Fatal(err)
	}
	return m, store
}

func TestAZeroConfigIsTheDefault(t *testing.T) {
	m, store := polled(t)
	for _, snap := range []Snapshot{store.Read(Query{}), NewSnapshot(config.Config{}, m.Now, reading(FiveHour, 99, time.Hour))} {
		if snap.Zone() != pace.Red {
			t.Errorf("99%% is %s", snap.Zone())
		}
	}
}

func TestSystemNeverStartsTheCaller(t *testing.T) {
	env, _ := System()
	if program, err := env.Program(); err == nil {
		t.Errorf("%s would be started", program)
	}
}

func TestSnapshotsKeepTheClockOfTheirConfig(t *testing.T) {
	m, store := polled(t)
	twelve := Open(m.Env(), config.Config{Clock: "12h"}).Read(Query{})
	for want, snap := range map[string]Snapshot{"resets 1:00pm": twelve, "resets 13:00": store.Read(Query{})} {
		if got := snap.Limits[0].String(); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q in it", got, want)
		}
	}
}

func TestACapBindsTheSessionsOfItsModel(t *testing.T) {
	m := testkit.NewMachine(t)
	store := Open(m.Env(), config.Config{})
	if _, err := store.inner().RecordReply(testkit.Sample(t, "usage/01-legacy-opus.json"), m.Now); err != nil {
		t.Fatal(err)
	}
	for model, want := range map[string]Key{"claude-opus-5-6": "seven_day_opus", "claude-sonnet-5-6": SevenDay} {
		if binding, _ := store.Read(Query{Event: &Event{SessionID: "s", Model: model}}).Binding(); binding.Key != want {
			t.Errorf("on %s, %s binds, want %s", model, binding.Key, want)
		}
	}
}

func TestCurrentOnlyReads(t *testing.T) {
	m, store := polled(t)
	for _, name := range []string{"XDG_STATE_HOME", "XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR"} {
		t.Setenv(name, "")
	}
	for name, value := range m.Vars {
		t.Setenv(name, value)
	}
	t.Setenv("GLIDEPATH_NOW", m.Now.Format(time.RFC3339))
	before := m.Files()
	if snap, err := Current(); err != nil || snap.Zone() != pace.Red || !maps.Equal(before, m.Files()) {
		t.Errorf("got %v, %v, and left %v", snap.Limits, err, m.Files())
	}
	if err := os.WriteFile(store.Dir().Readings().Path, []byte(`{"v":2}`), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := Current(); err == nil {
		t.Error("readings of a newer version are no error")
	}
}
