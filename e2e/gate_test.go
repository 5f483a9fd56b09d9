//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/testkit/lab"
	"github.com/glidepath/glidepath/internal/testkit/scenes"
)

// With 2 of 5 hours left, yellow begins at 55.7%, orange at 68.4% and red at 93.7%.
const twoHours = 2 * time.Hour

const pluginDir = ".claude/skills/glidepath"

// gated returns a lab with glidepath installed and polling off, at a share of the 5-hour limit.
func gated(t *testing.T, used float64, config string) *lab.Lab {
	t.Helper()
	l := lab.New(t)
	l.API.SetLimits(lab.FiveHour(used, twoHours))
	l.Config(config)
	l.Glidepath("install", "--no-poll")
	return l
}

func hooksOnly(l *lab.Lab) { l.Run("claude", "plugin", "disable", "glidepath@skills-dir") }

// pointModAt has the installed mod start another program. Its folder is closed, or glidepath would mend that.
func pointModAt(t *testing.T, l *lab.Lab, program string) {
	const file = pluginDir + "/hooks/program.js"
	l.Write(file, strings.Replace(l.Read(file), l.Bin+"/glidepath-hook", program, 1))
	l.Run("chmod", "-R", "a-w", l.Path(pluginDir+"/hooks"))
	t.Cleanup(func() {
		l.Run("chmod", "-R", "u+w", l.Path(pluginDir))
		wantIn(t, "the mod", l.Read(file), program)
	})
}

// holdAgents keeps every agent running until the test ends.
func holdAgents(l *lab.Lab) { l.API.On("CHORE", lab.Reply{Hold: make(chan struct{})}) }

// keepReserved has agents bring no new reading, which would free what has finished.
func keepReserved(l *lab.Lab) { l.API.On("CHORE", lab.Reply{NoLimits: true}) }

// warm starts a session, and waits until glidepath has its figures.
func warm(l *lab.Lab, used string) *lab.Session {
	s := l.Start()
	s.Chat()
	s.Await(used)
	return s
}

func fanOut(n int) lab.Reply {
	var tools []lab.Tool
	for i := range n {
		tools = append(tools, lab.Agent(fmt.Sprint("CHORE ", i)))
	}
	return lab.Call(tools...)
}

func workflow(n int) lab.Reply {
	return lab.Call(lab.Tool{Name: "Workflow", Input: map[string]any{"script": fmt.Sprintf(`export const meta = { name: 'swarm', description: 'swarm', phases: [{title: 'Go'}] }
phase('Go')
await parallel(Array.from({length: %d}, (_, i) => () => agent('CHORE ' + i)))
return 'SWARM-OVER'`, n)}})
}

func wantAgents(t *testing.T, l *lab.Lab, want int) {
	t.Helper()
	l.Eventually(fmt.Sprint(want, " agents"), func() bool { return len(l.API.Agents()) >= want })
	if got := len(l.API.Agents()); got != want {
		t.Errorf("%d agents ran, want %d\n%s", got, want, l.Glidepath("explain"))
	}
}

func TestOrangeAsksOnce(t *testing.T) {
	t.Parallel()
	l := gated(t, 80, "")
	hooksOnly(l)
	l.API.On("FAN-OUT", fanOut(1), fanOut(3))
	s := warm(l, "80%")
	s.Say("FAN-OUT")
	s.Await(`ORANGE: 5-hour limit 80% used, 60% of the window gone`)
	wantAgents(t, l, 0)
	s.Press("Enter", "Do you want to proceed")
	l.API.Await("<task-notification>")
	s.AwaitIdle()

	s.Say("FAN-OUT again")
	wantAgents(t, l, 4)
}

func TestRedRefuses(t *testing.T) {
	t.Parallel()
	l := gated(t, 95, "")
	hooksOnly(l)
	l.API.On("FAN-OUT", fanOut(1))
	s := warm(l, "95%")
	s.Say("FAN-OUT")
	s.Await("budget policy", "glidepath allow")
	if told := l.API.Await("budget policy"); strings.Contains(told.Text, "glidepath allow") {
		t.Error("the model is told how to open the gate")
	}
	wantAgents(t, l, 0)

	l.Glidepath("allow")
	s.Await("gate open")
	s.Say("FAN-OUT again")
	wantAgents(t, l, 1)
}

// The meter never moves in these tests: only reservations stop the swarm.
func TestParallelAgentsAreStopped(t *testing.T) {
	t.Parallel()
	l := gated(t, 55, "")
	l.HideTier()
	holdAgents(l)
	l.API.On("FAN-OUT", fanOut(15))
	s := warm(l, "GREEN")
	s.Say("FAN-OUT")
	s.Await(lab.Question, `these\s+2\s+agents`, `13%`)
	wantAgents(t, l, 13)
	s.Press("Enter", lab.Question) // the one dialog is for both
	wantAgents(t, l, 15)
}

// The call is yellow. From the 14th agent on, the reservations would be orange.
func TestARunningWorkflowIsNotAskedAbout(t *testing.T) {
	t.Parallel()
	l := gated(t, 55, "")
	l.HideTier()
	l.API.On("FAN-OUT", workflow(18))
	keepReserved(l)
	l.Start("--allowedTools", "Workflow").Say("FAN-OUT")
	l.API.Await("SWARM-OVER")
	wantAgents(t, l, 18)
}

func TestAScriptsWorkflowEndsAtTheReserveIfTheResetIsFar(t *testing.T) {
	t.Parallel()
	l := gated(t, 0, "")
	l.API.SetLimits(lab.Week(90, 72*time.Hour).Metered(1))
	l.API.OnPrompt("FAN-OUT", scenes.Workflow(12))
	l.Run("sh", "-c", "claude -p FAN-OUT --allowedTools Workflow 2>stderr")
	if said := l.Read("api/stderr"); strings.Count(said, "further agents of this workflow are not started") != 1 {
		t.Errorf("stderr has %q", said)
	}
	if agents := l.API.Agents(); len(agents) == 0 || agents[len(agents)-1].Limits[0].Used != 97 {
		t.Errorf("the agents did not end at the reserve: %v", agents)
	}
}

func TestFaultyModLetsAgentsStart(t *testing.T) {
	t.Parallel()
	l := gated(t, 95, "")
	pointModAt(t, l, "/no/such/program")
	l.API.On("FAN-OUT", workflow(2))
	l.Print("FAN-OUT", "--allowedTools", "Workflow")
	wantAgents(t, l, 2)
}

// Neither way in is an Agent call.
func TestMessagesAndForkedSkills(t *testing.T) {
	t.Parallel()
	l := gated(t, 10, "")
	l.Write("api/.claude/skills/audit/SKILL.md", "---\ndescription: Audit\ncontext: fork\n---\nCHORE\n")
	l.API.On("FAN-OUT", lab.Call(lab.Agent("CHORE").With("name", "worker")))
	s := warm(l, "10%")
	s.Say("FAN-OUT")
	l.API.Await("<task-notification>")
	s.AwaitIdle()

	l.API.SetLimits(lab.FiveHour(95, twoHours))
	l.API.On("WAYS-IN", lab.Call(
		lab.Tool{Name: "SendMessage", Input: map[string]any{"to": "worker", "summary": "more", "message": "ONE-MORE"}},
		lab.Tool{Name: "Skill", Input: map[string]any{"skill": "audit"}},
	))
	s.Say("WAYS-IN")
	if refusals := strings.Count(l.API.Await("budget policy").Input, "budget policy"); refusals != 2 {
		t.Errorf("%d calls were refused, want 2", refusals)
	}
	wantAgents(t, l, 1)
}

func TestUnattended(t *testing.T) {
	t.Parallel()
	for used, agents := range map[float64]int{80: 1, 95: 0} {
		t.Run(fmt.Sprint(used), func(t *testing.T) {
			t.Parallel()
			l := gated(t, used, "")
			l.API.On("FAN-OUT", fanOut(1))
			l.Print("FAN-OUT")
			wantAgents(t, l, agents)
			said := map[int]string{0: "budget policy", 1: "nobody is there to ask"}[agents]
			if n := strings.Count(l.API.Await(said).Text, said); n != 1 {
				t.Errorf("the model is told %q %d times", said, n)
			}
			if l.API.Polls() != 0 {
				t.Error("the endpoint was polled")
			}
		})
	}
}

// It is the plugin that makes TestUnattended work.
func TestHooksAloneHaveNoReadingUnattended(t *testing.T) {
	t.Parallel()
	l := gated(t, 95, "")
	hooksOnly(l)
	l.API.On("FAN-OUT", fanOut(1))
	l.Print("FAN-OUT")
	wantAgents(t, l, 1)
}

func TestDowngradeReachesTheAPI(t *testing.T) {
	t.Parallel()
	l := gated(t, 80, "[gate]\ndowngrade = \"haiku\"\n")
	l.API.On("FAN-OUT", lab.Call(lab.Agent("CHORE").With("model", "opus")))
	s := warm(l, "80%")
	s.Say("FAN-OUT")
	s.Await("runs this agent on haiku")
	l.API.Await("this agent runs on haiku")
	wantAgents(t, l, 1)
	if agent := l.API.Agents()[0]; !strings.Contains(agent.Model, "haiku") || !strings.Contains(agent.Input, "CHORE") {
		t.Errorf("the agent ran on %s with %q", agent.Model, agent.Input)
	}
}

func TestPluginIsValid(t *testing.T) {
	t.Parallel()
	l := gated(t, 0, "")
	if out := l.Run("claude", "plugin", "validate", l.Path(pluginDir)); !strings.Contains(out, "✔ Validation passed\n") {
		t.Error(out)
	}
}

// The client's PATH has no glidepath here, and the project's folder is all that is changed.
func TestPluginInAProject(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	l.API.SetLimits(lab.FiveHour(95, twoHours))
	l.API.On("FAN-OUT", fanOut(1))
	l.Glidepath("install", "--project", "--no-poll")
	l.Setenv("PATH", strings.TrimPrefix(l.Getenv("PATH"), l.Bin+":"))
	l.Print("FAN-OUT")
	if !strings.Contains(l.API.Await("budget policy").Text, "glidepath:plan") {
		t.Error("the model is not offered the skill")
	}
	l.Start().Quit()
	l.Run(l.Bin+"/glidepath", "uninstall", "--project")
	if left := l.Run("find", ".", "-mindepth", "1"); left != "" {
		t.Errorf("uninstall left:\n%s", left)
	}
}
