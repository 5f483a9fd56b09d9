//go:build e2e

package e2e

import (
	"strings"
	"syscall"
	"testing"

	"github.com/glidepath/glidepath/internal/testkit/lab"
	"github.com/glidepath/glidepath/internal/testkit/scenes"
)

// switchModsOff is a shell command that stores Anthropic's switch as the client does when it hears of it.
const switchModsOff = `sed -i '1s/^{/{"cachedGrowthBookFeatures": {"tengu_plugin_hooks_modules": false},/' ~/.claude.json`

// heedingTheSwitch returns a stage whose client heeds that switch, which it does not with telemetry off.
func heedingTheSwitch(t *testing.T, requests int) *scenes.Stage {
	t.Helper()
	s := nearTheJobsLine(t, requests)
	s.Setenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "")
	return s
}

func wantWeekBetween(t *testing.T, s *scenes.Stage, least, most float64) {
	t.Helper()
	if used := s.API.Limits()[0].Used; used < least || used > most {
		t.Errorf("the week is at %g, want %g to %g", used, least, most)
	} else {
		t.Logf("the week is at %g", used)
	}
}

func TestNoJobStartsThatIsKnownToLackTheMod(t *testing.T) {
	t.Parallel()
	s := heedingTheSwitch(t, 12)
	wantStatus(t, keepThirty(s, "claude", "-p", "CHORE 1", "--setting-sources", "project").Wait(), 1, "--setting-sources without user")
	s.Run("sh", "-c", switchModsOff)
	wantStatus(t, keepThirty(s, "claude", "-p", "CHORE 1").Wait(), 1, "switched mods off remotely")
	wantIn(t, "doctor", s.Try("", "glidepath", "doctor").Out, "FAIL  plugin", "switched mods off remotely")
	wantWeekBetween(t, s, 65, 65)
}

func TestTheBudgetHoldsWithoutTheMod(t *testing.T) {
	for name, c := range map[string]struct {
		script string
		least  float64
	}{
		"switched off in mid-job": {"claude -p hello; " + switchModsOff + "; claude -p 'CHORE 1'", 69},
		"with agents":             {switchModsOff + "; claude -p BEGIN", 68},
		"in a loop":               {switchModsOff + "; while :; do claude -p hello; done", 69},
		"and without hooks":       {"claude -p 'CHORE 1' --setting-sources project --permission-mode default", 66},
		"in a loop without hooks": {"while :; do claude -p hello --setting-sources project; done", 68},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := heedingTheSwitch(t, 40)
			s.API.On("BEGIN", scenes.Agents(2))
			wantStatus(t, keepThirty(s, "sh", "-c", c.script).Wait(), 75, "without the mod", "week ~")
			wantWeekBetween(t, s, c.least, 71)
			if polls := s.API.Polls(); polls != 1 {
				t.Errorf("the endpoint was asked %d times, want once", polls)
			}
		})
	}
}

func TestTheBudgetHoldsWithoutTheModAndWithoutRun(t *testing.T) {
	t.Parallel()
	s := heedingTheSwitch(t, 40)
	run := keepThirty(s, "sh", "-c", "exec >/dev/null 2>&1; "+switchModsOff+"; touch ~/begun; until test -e ~/killed; do sleep 0.1; done; claude -p 'CHORE 1'; echo over >~/ended")
	s.Eventually("the command", func() bool { return s.Try("", "test", "-e", s.Path("begun")).Code == 0 })
	if err := syscall.Kill(run.ID(), syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	s.Write("killed", "")
	s.Eventually("the client to end", func() bool { return s.Read("ended") != "" })
	wantWeekBetween(t, s, 69, 71)
}

func TestFarFromItsLineAJobFinishesWithoutTheMod(t *testing.T) {
	t.Parallel()
	s := heedingTheSwitch(t, 4)
	s.API.SetLimits(lab.Week(65, threeDays).Metered(0.1))
	result := s.Try("", "glidepath", "run", "--", "sh", "-c", switchModsOff+"; claude -p 'CHORE 1'")
	if wantStatus(t, result, 0, "works without the plugin's mod", "finished"); !strings.Contains(result.Out, "FINISHED") {
		t.Errorf("got %+v", result)
	}
}

// Each client of this loop finds replies in its session from before its mod has spoken.
func TestALoopInOneConversationIsNotTakenToLackTheMod(t *testing.T) {
	t.Parallel()
	s := nearTheJobsLine(t, 1)
	result := keepThirty(s, "sh", "-c", "for i in 1 2 3; do claude -p hello --continue; done").Wait()
	if wantStatus(t, result, 0, "week 3\n"); strings.Contains(result.Err, "without") {
		t.Errorf("stderr has %s", result.Err)
	}
}
