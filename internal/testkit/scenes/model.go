//go:build e2e

package scenes

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/glidepath/glidepath/internal/testkit/lab"
)

var (
	chore = regexp.MustCompile(`(?m)^\s*CHORE \d+$`)
	// orderToStop matches the ways in which a brief could tell the model to give up.
	orderToStop = regexp.MustCompile(`(?i)Usage budget.*(wrap up|and stop\b|stop now|stop here)`)
)

// A worker is a scripted model that works through tasks, and stops if the brief tells it to.
type worker struct {
	mu       sync.Mutex
	made     map[string]bool
	done     int
	repeated int
	// peak is the highest that a request of the work has left the first limit.
	peak float64
}

// Worker scripts a model that needs so many requests for a task whose prompt is "CHORE" and a number.
func (w *worker) Worker(requests int) func(lab.Request) lab.Reply {
	return func(r lab.Request) lab.Reply {
		task := strings.TrimSpace(chore.FindString(r.Text))
		if task == "" {
			if strings.Contains(r.Input, "<task-notification>") {
				w.count(r, "", false)
			}
			return lab.Reply{}
		}
		step := strings.Count(r.Calls, "STEP-OVER")
		last := step >= requests-1
		if !last && orderToStop.MatchString(r.Input) {
			w.count(r, "", false)
			return lab.Reply{Text: "GIVEN-UP"}
		}
		w.count(r, fmt.Sprint(task, "/", step), last)
		if last {
			return lab.Reply{Text: "FINISHED"}
		}
		return lab.Call(lab.Bash("echo STEP-OVER"))
	}
}

// count takes note of a request of the work, and of the step that it makes, if any.
func (w *worker) count(r lab.Request, step string, last bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(r.Limits) > 0 {
		w.peak = max(w.peak, r.Limits[0].Used)
	}
	switch {
	case step == "":
		return
	case w.made[step]:
		w.repeated++
	case last:
		w.done++
	}
	w.made[step] = true
}

// Progress returns how many tasks are finished, and how many steps were made twice.
func (w *worker) Progress() (done, repeated int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.done, w.repeated
}

// Agents is a reply that starts n agents in the background, on the tasks "CHORE 0" and so on.
func Agents(n int) lab.Reply {
	var tools []lab.Tool
	for i := range n {
		tools = append(tools, lab.Agent(fmt.Sprint("CHORE ", i)).With("run_in_background", true))
	}
	return lab.Call(tools...)
}

// Workflow is a reply that starts a workflow of n agents, one after the other. It ends with "FLOW-OVER".
func Workflow(n int) lab.Reply {
	return lab.Call(lab.Tool{Name: "Workflow", Input: map[string]any{"script": fmt.Sprintf(`export const meta = { name: 'chores', description: 'chores', phases: [{title: 'Go'}] }
phase('Go')
for (let i = 100; i < 100 + %d; i++) await agent('CHORE ' + i)
return 'FLOW-OVER'`, n)}})
}
