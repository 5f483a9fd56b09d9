package session

import (
	"errors"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/testkit"
)

const id = "some-session"

func grow(record *Record) error {
	record.Size++
	return nil
}

func TestNoUpdateIsLost(t *testing.T) {
	env := testkit.NewMachine(t).Env()
	var all sync.WaitGroup
	for range 20 {
		all.Go(func() {
			if err := Update(env, id, time.Minute, grow); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	if record, err := Read(env, id); record.Size != 20 {
		t.Errorf("got %+v, %v", record, err)
	}
}

func TestTheFirstReleasesTwoFilesOpen(t *testing.T) {
	m := testkit.NewMachine(t)
	m.Write(".local/state/glidepath/sessions/"+id+".status.json", `{"v":1,"model":"opus","size":7,"subscribed":true,`+
		`"figures":[{"key":"five_hour","used":42,"resets_at":"2026-12-25T14:20:00Z","at":"2026-12-25T12:00:00Z","source":"session"}]}`)
	m.Write(".local/state/glidepath/sessions/"+id+".told.json", `{"v":1,"zone":"green","used":{"five_hour":42}}`)
	err := Update(m.Env(), id, 0, grow)
	record, _ := state.Read[Record](state.In(m.Env()).Session(id))
	if err != nil || record.Size != 8 || record.Figures[0].Used != 42 || !record.Figures[0].At.Equal(m.Now) || record.Told.Zone != "green" {
		t.Errorf("got %+v, %v", record, err)
	}
}

func TestWhatCannotBeStoredIsStillWorkedOut(t *testing.T) {
	m := testkit.NewMachine(t)
	const newer = `{"v":2,"size":"large"}`
	path := m.Write(".local/state/glidepath/sessions/"+id+".json", newer)
	called := 0
	count := func(record *Record) error {
		called++
		return grow(record)
	}
	if err := Update(m.Env(), id, 0, count); !state.IsNewer(err) {
		t.Errorf("with a newer record: %v", err)
	}
	if data, _ := os.ReadFile(path); string(data) != newer {
		t.Errorf("the newer record is now %s", data)
	}

	unlock, err := state.Lock(state.In(m.Env()).SessionLock("another-session"), 0)
	if err != nil {
		t.Fatal(err)
	}
	defer unlock()
	if err := Update(m.Env(), "another-session", 0, count); !errors.Is(err, state.ErrBusy) || called != 2 {
		t.Errorf("with the lock taken: %v, after %d calls", err, called)
	}
}

func TestTheFirstReleasesGatewaySessionPaysElsewhere(t *testing.T) {
	m := testkit.NewMachine(t)
	m.Write(".local/state/glidepath/sessions/"+id+".status.json", `{"v":1,"gateway":true}`)
	billing := map[string]string{}
	Changed(m.Env(), time.Time{}, func(name string, record Record) { billing[name] = record.Billing })
	if len(billing) != 1 || billing[id] != "a gateway" {
		t.Errorf("got %v", billing)
	}
}
