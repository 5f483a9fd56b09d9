package job

import (
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	"github.com/glidepath/glidepath/internal/shell"
	"github.com/glidepath/glidepath/usage"
)

// maxResumed is how many of a job's sessions are named, the latest first.
const maxResumed = 5

const resumePrompt = "Go on with the task."

// resumeCommands returns the command lines that go on with a job: the job's own
// again, unless that is one session, and one for each session that was cut short.
func resumeCommands(now time.Time, o RunOptions, job policy.Job) (lines []string) {
	run := func(command ...string) string {
		return strings.Join(slices.Concat([]string{"glidepath run"}, budgetArgs(now, o.Budget), []string{"--", shell.Join(command[0], command[1:]...)}), " ")
	}
	if isClient(o.Command) && len(job.Sessions) > 0 {
		// Its other flags, such as the tools that it may use, still apply.
		return []string{run(slices.Concat(o.Command[:1], []string{"--resume", job.Sessions[0].ID}, withoutSession(o.Command[1:]))...)}
	}
	for _, session := range slices.Backward(job.Sessions[max(len(job.Sessions)-maxResumed, 0):]) {
		line := run("claude", "--resume", session.ID, "-p", resumePrompt)
		if session.Dir != "" && session.Dir != o.Dir {
			line = shell.Join("cd", session.Dir) + " && " + line
		}
		lines = append(lines, line)
	}
	return append(lines, run(o.Command...))
}

func isClient(command []string) bool {
	return strings.TrimSuffix(filepath.Base(command[0]), filepath.Ext(command[0])) == "claude"
}

// FlagAgainstPlugins returns the flag with which a command would start the client without plugins, or "".
func FlagAgainstPlugins(command []string) string {
	if i := slices.IndexFunc(command, func(arg string) bool { return arg == "--bare" || arg == "--safe-mode" }); i > 0 && isClient(command) {
		return command[i]
	}
	return ""
}

// budgetArgs returns the flags that give a budget again. A time that has passed is left out.
func budgetArgs(now time.Time, budget policy.Job) (args []string) {
	add := func(flag string, points map[usage.Key]float64) {
		for _, key := range slices.Sorted(maps.Keys(points)) {
			args = append(args, flag, key.Label()+"="+strconv.FormatFloat(points[key], 'f', -1, 64))
		}
	}
	add("--keep", budget.Keep)
	add("--spend", budget.Spend)
	if budget.Until.After(now) {
		args = append(args, "--until", budget.Until.In(now.Location()).Format("2006-01-02T15:04"))
	}
	return args
}

// withoutSession returns the client's arguments without those that choose a session.
func withoutSession(args []string) (kept []string) {
	for i := 0; i < len(args); i++ {
		switch flag, _, joined := strings.Cut(args[i], "="); flag {
		case "--continue", "-c", "--fork-session":
		case "--resume", "-r", "--session-id":
			if !joined && i+1 < len(args) && !strings.HasPrefix(args[i+1], "-") {
				i++
			}
		default:
			kept = append(kept, args[i])
		}
	}
	return kept
}
