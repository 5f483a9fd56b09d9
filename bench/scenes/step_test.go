//go:build e2e

package scenes

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/glidepath/glidepath/bench/internal/rig"
	"github.com/glidepath/glidepath/internal/testkit/lab"
	"github.com/glidepath/glidepath/internal/testkit/scenes"
)

var rounds = flag.Int("rounds", 15, "how often TestStepTime takes each measure of each set-up")

// A run has so many steps. The first few are left out, as the client is still warming up.
const steps, warmUp = 30, 5

// A setUp is one way to run the client, in a lab of its own.
type setUp struct {
	name string
	*scenes.Stage
}

// TestStepTime measures what glidepath adds to the client far from any line. A step is the time
// from one request to the next, with a Bash call between. Any mod that handles turn.step slows
// the client, so the measure is against one that only passes requests on. The set-ups take turns,
// and each ratio is the median of the rounds' own.
//
//	go test -tags e2e -count=1 -v ./bench/scenes -run TestStepTime
func TestStepTime(t *testing.T) {
	field := []setUp{
		{"bare client", scenes.NewStage(t, scenes.Bare)},
		{"passing mod", scenes.NewStage(t, scenes.Bare)},
		{"glidepath", scenes.NewStage(t, scenes.Glidepath)},
	}
	addPassingMod(t, field[1].Lab)
	for _, s := range field {
		s.API.SetLimits(lab.FiveHour(5, 2*time.Hour).Metered(0.01), lab.Week(10, 72*time.Hour).Metered(0.002))
		s.API.Otherwise(s.Worker(steps))
		s.API.On("BEGIN", scenes.Agents(1))
		s.Print("hello")
	}
	if len(field[2].Status().Get("limits").Array()) != 2 {
		t.Fatal("glidepath's mod has stored no reading")
	}

	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "medians of %d rounds\tbare client\tpassing mod / bare\tglidepath / bare\tglidepath / passing mod\n", *rounds)
	for _, measure := range []struct {
		name string
		take func(setUp) float64
	}{
		{"step under -p", func(s setUp) float64 { return s.step(t, func() { s.Print("CHORE 0") }) }},
		{"step of an agent", func(s setUp) float64 { return s.step(t, func() { s.Print("BEGIN") }) }},
		{"step in a terminal", func(s setUp) float64 { return s.step(t, s.workInTerminal) }},
		{"whole claude -p", setUp.wholePrint},
	} {
		t.Run(measure.name, func(*testing.T) {
			seconds := make([][]float64, len(field))
			for round := range *rounds {
				for turn := range field {
					i := (round + turn) % len(field)
					seconds[i] = append(seconds[i], measure.take(field[i]))
				}
			}
			fmt.Fprintf(table, "%s\t%.0f ms\t%.2f\t%.2f\t%.2f\n", measure.name, 1000*rig.Median(seconds[0]),
				ratio(seconds[1], seconds[0]), ratio(seconds[2], seconds[0]), ratio(seconds[2], seconds[1]))
		})
	}
	if err := table.Flush(); err != nil {
		t.Fatal(err)
	}
}

// addPassingMod installs a mod that only passes each request on. A first version changes the model, to show that it is loaded.
func addPassingMod(t *testing.T, l *lab.Lab) {
	const dir, mod = ".claude/skills/pass/", `export function register(on) { on("turn.step", async function* ($, e, next) { return yield* next(%s) }) }`
	l.Write(dir+".claude-plugin/plugin.json", `{"name": "pass", "version": "1.0.0"}`)
	l.Write(dir+"hooks/hooks.json", `{"modules": ["./register.js"]}`)
	l.Write(dir+"hooks/register.js", fmt.Sprintf(mod, `{ ...e, model: "haiku" }`))
	l.Print("LOADED")
	if model := l.API.Await("LOADED").Model; !strings.Contains(model, "haiku") {
		t.Fatalf("the passing mod is not loaded: the request went to %s", model)
	}
	l.Write(dir+"hooks/register.js", fmt.Sprintf(mod, "e"))
}

// step returns the mean seconds of a step in one run of a task. A median would hide a process that only some steps wait for.
func (s setUp) step(t *testing.T, run func()) float64 {
	before := len(s.API.Requests("STEP-OVER"))
	run()
	requests := s.API.Requests("STEP-OVER")[before:]
	if len(requests) != steps-1 {
		t.Fatalf("%s made %d steps, want %d", s.name, len(requests), steps-1)
	}
	requests = requests[warmUp:]
	return requests[len(requests)-1].At.Sub(requests[0].At).Seconds() / float64(len(requests)-1)
}

func (s setUp) workInTerminal() {
	session, before := s.Start(), len(s.API.Requests("STEP-OVER"))
	session.Say("CHORE 0")
	// Reading the screen would start processes among the steps.
	s.Eventually("the last step", func() bool { return len(s.API.Requests("STEP-OVER")) >= before+steps-1 })
	session.AwaitIdle()
	session.Quit()
}

// wholePrint returns the seconds of a `claude -p` with one request, as the median of a few.
func (s setUp) wholePrint() float64 {
	seconds := make([]float64, 3)
	for i := range seconds {
		began := time.Now()
		s.Print("hello")
		seconds[i] = time.Since(began).Seconds()
	}
	return rig.Median(seconds)
}

func ratio(of, to []float64) float64 {
	ratios := make([]float64, len(of))
	for i := range of {
		ratios[i] = of[i] / to[i]
	}
	return rig.Median(ratios)
}
