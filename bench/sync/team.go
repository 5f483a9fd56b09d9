//go:build unix

package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"github.com/glidepath/glidepath/internal/state"
)

// Each machine works for ten hours a day, and each account has two machines.
const (
	sessionsPerDay     = 3
	requestsPerSession = 50
	readingsPerDay     = 30

	login = `{"oauthAccount": {"accountUuid": "user-0", "organizationUuid": "org"}}`
)

func now() time.Time { return time.Date(2026, 12, 25, 23, 0, 0, 0, time.UTC) }

// A team writes a shared folder, in the format that docs/machines.md describes, and counts what is in it.
type team struct {
	dir                                      string
	machines                                 int
	files, bytes, requests, readings, output int
}

// work writes each machine's file for a day, which is so many days ago.
func (t *team) work(ago int) (err error) {
	for machine := 0; machine < t.machines && err == nil; machine++ {
		day := now().Truncate(24*time.Hour).AddDate(0, 0, -ago)
		id := fmt.Sprintf("machine-%04d", machine)
		data := t.file(id, machine, day)
		t.files, t.bytes = t.files+1, t.bytes+len(data)
		err = errors.Join(os.MkdirAll(filepath.Join(t.dir, id), 0o700),
			os.WriteFile(filepath.Join(t.dir, id, day.Format(time.DateOnly)+".jsonl.gz"), data, 0o600))
	}
	return err
}

func (t *team) file(id string, machine int, day time.Time) []byte {
	random := rand.New(rand.NewPCG(uint64(machine), uint64(day.Unix())))
	start, account := day.Add(10*time.Hour), state.Hash(fmt.Sprintf("user-%d/org", machine/2))
	var rows bytes.Buffer
	add := func(format string, args ...any) { fmt.Fprintf(&rows, format+"\n", args...) }
	add(`{"v":1,"machine":%q,"name":%[1]q,"written":%q}`, id, start.Add(10*time.Hour).Format(time.RFC3339))
	add(`{"account":{"key":%q,"name":"user-%d"}}`, account, machine/2)
	for i := range readingsPerDay {
		at := start.Add(10*time.Hour/readingsPerDay*time.Duration(i) + time.Duration(machine%2)*5*time.Minute)
		key, length, window := "five_hour", 5*time.Hour, start.Add(at.Sub(start).Truncate(5*time.Hour))
		if i%5 == 0 {
			key, length, window = "seven_day", 168*time.Hour, at.Truncate(168*time.Hour)
		}
		add(`{"reading":{"key":%q,"used":%d,"resets_at":%q,"at":%q,"source":"session"}}`,
			key, at.Sub(window)/(length/90), window.Add(length).Format(time.RFC3339), at.Format(time.RFC3339))
		t.readings++
	}
	for session := range sessionsPerDay {
		began := start.Add(time.Duration(session) * 3 * time.Hour).UnixMilli()
		add(`{"thread":{"account":%q,"session":"%016x","project":"/home/dev/proj%d","project_rank":%d,"model":"claude-opus-4-6"}}`,
			account, random.Uint64(), random.IntN(12), began)
		for i := range int64(requestsPerSession) {
			at, output := began+i*200_000+random.Int64N(200_000), 60+random.IntN(900)
			add("[%d,%d,%d,%d,0,0,%d,0,%d,%d,%d]", random.Int64(), at, output, at+60_000, 1+random.IntN(8), 200+random.IntN(3500), 18_000+2000*i, output)
			t.requests, t.output = t.requests+1, t.output+output
		}
	}
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = rows.WriteTo(w) // A buffer takes all.
	w.Close()
	return packed.Bytes()
}
