package policy

import (
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
)

const day = 24 * time.Hour

// A world is one session of an account, on which an agent costs one point of the 5-hour limit.
type world struct {
	State
	cfg      config.Config
	now      time.Time
	readings []usage.Reading
	credits  bool
	// rechecks is how many polls can be had ahead of the schedule.
	rechecks int
}

func newWorld() *world {
	return &world{State: State{Session: Session{ID: "s", Process: "p"}}, cfg: config.Default(), now: testkit.Noon()}
}

func (w *world) read(key usage.Key, used float64, left time.Duration) *world {
	w.readings = append(w.readings, usage.Reading{Key: key, Used: used, At: w.now, ResetsAt: w.now.Add(left)})
	return w
}

func (w *world) allow() { w.Override = Override{w.now, w.now.Add(30 * time.Minute)} }

func (w *world) free() { w.Session.Override = Override{w.now, w.now.Add(30 * time.Minute)} }

func (w *world) script() { w.Session.Script, w.Session.NobodyToAsk = true, true }

func (w *world) run(job Job) {
	w.script()
	w.Job = &job
	job.Join(JobSession{Process: "p", ID: "s"})
}

// decide decides on steps as the mod would have it done, and leaves each as it would be stored.
func (w *world) decide(steps ...*Step) []Decision {
	w.Snapshot = usage.NewSnapshot(w.cfg, w.now, w.readings...).For("opus")
	w.Snapshot.Credits, w.Config, w.Hold = &quota.Credits{CanPay: w.credits}, w.cfg.Gate, w.cfg.Hold
	w.Snapshot.CanRecheck = w.rechecks > 0
	w.Prune(w.now)
	var values []Step
	for _, step := range steps {
		values = append(values, *step)
	}
	decisions := w.Decide(values...)
	for i, step := range steps {
		if *step = decisions[i].Pending(w.now); !decisions[i].IsPending() {
			step.Verdict = ""
		}
	}
	return decisions
}

func (w *world) want(t *testing.T, step *Step, verdict Verdict) Decision {
	t.Helper()
	d := w.decide(step)[0]
	if d.Verdict != verdict {
		t.Fatalf("at %s the verdict is %s, want %s: %+v", w.now.Format(time.DateTime), d.Verdict, verdict, d)
	}
	w.InFlight = 0
	return d
}

func request(agent string) *Step { return &Step{ID: agent, Agent: agent, Model: "opus"} }

func call(id string) *Step { return &Step{ID: id, Tool: "Agent", Call: id, Agents: 1} }

func workflowAgent() *Step {
	return &Step{ID: "next", InWorkflow: true, Tool: WorkflowTool, Type: WorkflowType, Call: "w"}
}
