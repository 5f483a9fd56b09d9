package store

import (
	"os"
	"reflect"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
)

func TestACommandIsStoredByteForByte(t *testing.T) {
	env := testkit.NewMachine(t).Env()
	testkit.Check(t, func(t *rapid.T) {
		word := rapid.OneOf(rapid.String(), rapid.Map(rapid.SliceOf(rapid.Byte()), func(b []byte) string { return string(b) }))
		words := rapid.SliceOfN(word, 1, 5).Draw(t, "words")
		job := JobRecord{Dir: Verbatim(words[0])}
		for _, word := range words {
			job.Command = append(job.Command, Verbatim(word))
		}
		if err := state.Write(state.In(env).Job("some-job"), job); err != nil {
			t.Fatal(err)
		}
		if got, err := ReadJob(env, "some-job"); err != nil || !slices.Equal(got.Words(), words) || got.Dir != job.Dir {
			t.Fatalf("got %q in %q, %v", got.Words(), got.Dir, err)
		}
	})
}

// This record is as the last release with version 1 wrote it.
const jobOfVersion1 = `{"v":1,"keep":{"seven_day":30},"spend":{"five_hour":10},"until":"2026-12-26T08:00:00Z",
"spent":{"five_hour":{"last":{"key":"five_hour","used":24,"resets_at":"2026-12-25T14:00:00Z","at":"2026-12-25T11:00:00Z","source":"session"},"points":4}},
"stopped":"the weekly limit is at 70%","stopped_at":"2026-12-25T11:00:00Z","lost":1,
"sessions":[{"process":"p","id":"a-session","dir":"/home/dev/api","stops":1,"ended":true}],
"ended":true,"heard":true,"lines":["a notice"],"account":"92328f18d28418f4","offset":412}`

func TestAJobOfVersion1OpensWhole(t *testing.T) {
	m := testkit.NewMachine(t)
	m.Write(".local/state/glidepath/jobs/ofversionone.json", jobOfVersion1)
	job, err := ReadJob(m.Env(), "ofversionone")
	job.Observe(usage.Reading{Key: usage.FiveHour, Used: 26, ResetsAt: m.Now.Add(2 * time.Hour), At: m.Now}, true)
	if err != nil || job.Keep[usage.SevenDay] != 30 || job.Spend[usage.FiveHour] != 10 || job.Spent[usage.FiveHour].Points != 6 || job.Until.IsZero() ||
		job.Lost != 1 || len(job.Sessions) != 1 || !job.Ended || !job.Heard || !slices.Equal(job.Notices, []string{"a notice"}) || job.Offset != 412 {
		t.Errorf("got %+v, %v", job, err)
	}
	if jobs := Jobs(m.Env()); len(jobs) != 1 || jobs[0].State != JobStopped || jobs[0].Dir != "/home/dev/api" || jobs[0].Session != "a-session" {
		t.Errorf("the list is %+v", jobs)
	}
}

func endJob(t *testing.T, m *testkit.Machine, id string, job JobRecord) {
	t.Helper()
	run, err := LockJob(m.Env(), id)
	if err == nil {
		defer run.Close()
		job.StartedAt = m.Now.Add(-time.Hour)
		err = run.Begin(job)
	}
	if err == nil {
		_, err = run.End(job, func(*JobRecord) {})
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestTheIndexSaysWhatTheRecordsDo(t *testing.T) {
	m := testkit.NewMachine(t)
	endJob(t, m, "finished", JobRecord{Status: new(0)})
	m.Now = m.Now.Add(time.Minute)
	endJob(t, m, "a-stopped", JobRecord{
		Job: policy.Job{Stopped: `a "reason"`, Spare: true}, Dir: "/home/dev/api", Conversation: "a-session", Status: new(0),
		Worked: time.Minute, EarlierWaited: time.Hour, EarlierPoints: map[usage.Key]float64{usage.SevenDay: 2.5},
	})
	indexed := Jobs(m.Env())
	for _, damage := range []string{"", "{\"v\":1,\"id\":\"a-sto"} {
		if err := os.WriteFile(state.In(m.Env()).JobIndex().Path, []byte(damage), 0o600); err != nil {
			t.Fatal(err)
		}
		if read := Jobs(m.Env()); len(read) != 2 || !reflect.DeepEqual(read, indexed) {
			t.Errorf("the records say\n%+v\nand the index\n%+v", read, indexed)
		}
	}
}

func TestWorkIsUnfinishedForTwoWeeks(t *testing.T) {
	m := testkit.NewMachine(t)
	want := func(count int, latest string) {
		t.Helper()
		if u := ReadUnfinished(m.Env(), usage.Open(m.Env(), config.Default())); u.Count != count || u.ID != latest || count > 0 && u.Dir != "/"+latest {
			t.Errorf("got %+v, want %d up to %s", u, count, latest)
		}
	}
	endJob(t, m, "a-failed", JobRecord{Status: new(1)})
	endJob(t, m, "a-stopped", JobRecord{Job: policy.Job{Lost: 1}, Dir: "/a-stopped", Status: new(0)})
	m.Now = m.Now.Add(24 * time.Hour)
	run, err := LockJob(m.Env(), "a-killed")
	if err != nil || run.Begin(JobRecord{Dir: "/a-killed", StartedAt: m.Now, SeenAt: m.Now}) != nil {
		t.Fatal(err)
	}
	want(1, "a-stopped")
	run.Close()
	want(2, "a-killed")
	m.Now = m.Now.Add(13 * 24 * time.Hour)
	want(1, "a-killed")
	if err := DismissJob(m.Env(), "a-killed"); err != nil {
		t.Fatal(err)
	}
	want(0, "")
}

func TestRequestsWithoutTheModCostWhatEarlierOnesDid(t *testing.T) {
	m := testkit.NewMachine(t)
	store, reset := usage.Open(m.Env(), config.Default()), m.Now.Add(72*time.Hour)
	for _, step := range []struct {
		polled   float64
		requests int
		want     float64
	}{
		{20, 19, 39}, // With nothing known, each takes a point.
		{21, 50, 26}, // The first 19 took one point, and perhaps a second.
		{30, 0, 30},
	} {
		m.Now = m.Now.Add(5 * time.Minute)
		snap := usage.NewSnapshot(config.Default(), m.Now, usage.Reading{Key: usage.SevenDay, Used: step.polled, ResetsAt: reset, At: m.Now})
		if err := addUnread(store, snap, step.requests); err != nil {
			t.Fatal(err)
		}
		if got, requests := estimate(store, snap, 0); got.Limits[0].Used != step.want || requests != step.requests {
			t.Errorf("%+v: got %g after %d requests", step, got.Limits[0].Used, requests)
		}
	}
}
