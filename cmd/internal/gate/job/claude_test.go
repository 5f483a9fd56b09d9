package job

import (
	"slices"
	"strings"
	"testing"

	"github.com/glidepath/glidepath/internal/process"
	"github.com/glidepath/glidepath/internal/testkit"
)

func TestAClientGoesOnInItsConversation(t *testing.T) {
	for given, want := range map[string]string{
		"-p|TASK":                                   "-p|GO",
		"TASK|-p|--model|opus":                      "GO|-p|--model|opus",
		"--model|opus|--print|--verbose|TASK":       "--model|opus|--print|--verbose|GO",
		"-c|-p|TASK|--resume|old|--tools|Bash|Edit": "-p|GO|--tools|Bash|Edit",
		"--session-id=old|--fork-session|-p|TASK":   "-p|GO",
		"-cp|TASK":                                    "-p|GO",
		"-p|--allowedTools|Bash|--|-TASK":             "GO|-p|--allowedTools|Bash",
		"-p|--tools|Bash|-c|TASK":                     "GO|-p|--tools|Bash",
		"-p|--tools=Bash|TASK":                        "GO|-p|--tools=Bash",
		"-p|--max-turns|5":                            "GO|-p|--max-turns|5", // whose prompt came on stdin
		"--system-prompt|- be brief|-p|TASK":          "--system-prompt|- be brief|-p|GO",
		"--append-system-prompt|--resume it|-p|TASK":  "--append-system-prompt|--resume it|-p|GO",
		"-p|--input-format|stream-json|--worktree|up": "-p|--input-format|stream-json",
	} {
		args, _ := clientArgs(append([]string{"/bin/claude"}, strings.Split(given, "|")...))
		got := strings.Join(inConversation("/bin/claude", args, "id"), "|")
		if got != "/bin/claude|--resume|id|"+strings.Replace(want, "GO", resumePrompt, 1) {
			t.Errorf("%s became %s", given, got)
		}
	}
}

func TestFlagsAgainstThePlugin(t *testing.T) {
	m := testkit.NewMachine(t)
	m.Write("off.json", "\ufeff"+`{"disableAllHooks": true}`)
	for given, want := range map[string]string{
		"claude|-p|hi":                          "",
		"claude|--bare":                         "--bare",
		"Claude.exe|-p|--safe-mode":             "--safe-mode",
		"claude|--setting-sources|project":      "--setting-sources without user",
		"claude|--setting-sources=":             "--setting-sources without user",
		"claude|--setting-sources|local, user":  "",
		"claude|--settings|off.json":            "disableAllHooks in --settings",
		`claude|--settings|{"model": "sonnet"}`: "",
		"claude|-p|--|--bare":                   "",
		"./loop.sh|--bare":                      "",
		`claude|--settings={"enabledPlugins": {"glidepath@skills-dir": false}}`: "enabledPlugins in --settings",
	} {
		if got := FlagAgainstPlugin(strings.Split(given, "|"), m.Home, false); got != want {
			t.Errorf("%s gave %q, want %q", given, got, want)
		}
	}
	if got := FlagAgainstPlugin([]string{"claude", "--setting-sources", "project"}, m.Home, true); got != "" {
		t.Errorf("with the project's own plugin, got %q", got)
	}
}

func TestLastWordsAreTheModelsOwn(t *testing.T) {
	path := testkit.NewMachine(t).Write("session.jsonl", `
{"type":"assistant","message":{"content":[{"type":"text","text":"Earlier."}],"usage":{"output_tokens":5}}}
{"type":"assistant","message":{"content":[{"type":"text","text":"I pushed with ghp_a1b2c3d4 to main."}],"usage":{"output_tokens":5}}}
{"type":"assistant","message":{"content":[{"type":"tool_use","id":"1"}],"usage":{"output_tokens":5}}}
{"type":"assistant","isSidechain":true,"message":{"content":[{"type":"text","text":"An agent."}],"usage":{"output_tokens":5}}}
{"type":"user","message":{"content":[{"type":"text","text":"The person."}]},"quoted":{"type":"assistant"}}
{"type":"assistant","message":{"content":[{"type":"text","text":"glidepath has stopped this job"}],"usage":{"output_tokens":0}}}
{"type":"assistant","message":{"content":[{"type":"te`)
	if got := withoutSecrets(lastText(path), []string{"claude", "-p", "push to main with TOKEN=ghp_a1b2c3d4."}); got != "I pushed with *** to main." {
		t.Errorf("got %q", got)
	}
}

func TestAnOrphanWithAReusedParentIDIsNotTheJobs(t *testing.T) {
	command, child, grandchild := process.Process{PID: 8, Start: 100}, process.Process{PID: 4, Start: 101}, process.Process{PID: 12, Start: 101}
	orphan, orphansChild := process.Process{PID: 16, Start: 50}, process.Process{PID: 20, Start: 200}
	children := map[int][]process.Process{8: {orphan, child, {}}, 4: {grandchild}, 16: {orphansChild}}
	got := descendants(command, func(p process.Process) []process.Process { return children[p.PID] })
	if want := []process.Process{command, child, grandchild}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
