package jobs

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/glidepath/glidepath/cmd/internal/gate/job"
	gatestore "github.com/glidepath/glidepath/cmd/internal/gate/store"
	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
)

func TestAnyTextStaysText(t *testing.T) {
	m := testkit.NewMachine(t)
	testkit.Check(t, func(t *rapid.T) {
		words := rapid.String().Draw(t, "words") + "\x1b\u009b\u202e"
		item := job.Item{JobSummary: gatestore.JobSummary{ID: words, State: gatestore.JobStopped, Reason: words, Dir: words, Points: map[usage.Key]float64{usage.Key(words): 1}}}
		items := slices.Repeat([]job.Item{item}, rapid.SampledFrom([]int{1, 100}).Draw(t, "items"))
		var list struct{ Jobs []struct{ Folder string } }
		m.Out.Reset()
		if err := PrintJSON(m.Env(), items); err != nil || json.Unmarshal(m.Out.Bytes(), &list) != nil || len(list.Jobs) != len(items) || list.Jobs[0].Folder != words {
			t.Fatalf("got %s, %v", &m.Out, err)
		}
		if err := Print(m.Env(), config.Default(), items[:1], true); err != nil || strings.ContainsAny(m.Out.String(), "\x1b\u009b\u202e") {
			t.Fatalf("got %q, %v", &m.Out, err)
		}
	})
}

func TestTheList(t *testing.T) {
	m := testkit.NewMachine(t)
	m.Vars["COLUMNS"] = "80"
	at := func(hours float64) time.Time { return m.Now.Add(time.Duration(hours * float64(time.Hour))) }
	points := map[usage.Key]float64{usage.FiveHour: 131, usage.SevenDay: 22.5}
	items := []job.Item{
		{IsSession: true, Agents: 3, JobSummary: gatestore.JobSummary{
			ID: "9d9e6eca-1111", State: gatestore.JobWaiting, Reason: "to leave you 3% of the 5-hour limit", Dir: "/dev/web", StartedAt: at(-1), Until: at(2),
		}},
		{Firm: true, JobSummary: gatestore.JobSummary{
			ID: "p4m2zzad", State: gatestore.JobWaiting, Reason: "to use only what would otherwise expire of the weekly limit", Dir: "/dev/docs",
			StartedAt: at(-30), Until: at(20), Worked: time.Hour, Waited: 29 * time.Hour, Points: points, Spare: true,
		}},
		{JobSummary: gatestore.JobSummary{
			ID: "k3x7q2ab", State: gatestore.JobStopped, Reason: "it was to run until 08:00", Dir: "/dev/api", Unfinished: true,
			StartedAt: at(-12), EndedAt: at(-4), Worked: 252 * time.Minute, Waited: 185 * time.Minute, Points: points,
		}},
		{IsSession: true, Agents: 1, JobSummary: gatestore.JobSummary{
			ID: "37a8563a-2222", State: gatestore.JobStopped, Reason: "it was closed while work waited", Dir: "/dev/web", StartedAt: at(-21), EndedAt: at(-20), Unfinished: true,
		}},
		{JobSummary: gatestore.JobSummary{ID: "f5f5f5f5", State: gatestore.JobFailed, Reason: "its command exited with status 2", Dir: "/dev/api", StartedAt: at(-27), EndedAt: at(-26)}},
	}
	finished := job.Item{JobSummary: gatestore.JobSummary{ID: "a2b3c4d5", State: gatestore.JobFinished, Dir: "/dev/api", StartedAt: at(-51), EndedAt: at(-50), Worked: 12 * time.Minute, Points: points}}
	if err := Print(m.Env(), config.Default(), append(items, slices.Repeat([]job.Item{finished}, 7)...), false); err != nil {
		t.Fatal(err)
	}
	testkit.Golden(t, "list", m.Out.String())
}
