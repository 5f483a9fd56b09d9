package shell

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/glidepath/glidepath/internal/testkit"
)

func TestJoin(t *testing.T) {
	for program, want := range map[string]string{
		"/usr/bin/glidepath":     `/usr/bin/glidepath gate`,
		"/my tools/glidepath":    `'/my tools/glidepath' gate`,
		"/o'neil/$x/glidepath":   `'/o'"'"'neil/$x/glidepath' gate`,
		`C:\tools\mon.exe`:       `C:/tools/mon.exe gate`,
		`C:\My Tools\mon.exe`:    `C:/'My Tools/mon.exe' gate`,
		`\\server\a b\glide.exe`: `/'/server/a b/glide.exe' gate`,
	} {
		if got := Join(program, "gate"); got != want {
			t.Errorf("%s: got %s, want %s", program, got, want)
		}
	}
}

func TestSplit(t *testing.T) {
	for commandLine, want := range map[string][]string{
		`  ~/go/bin/glidepath	gate `:     {"~/go/bin/glidepath", "gate"},
		`"$HOME/my bin/glidepath" brief`: {"$HOME/my bin/glidepath", "brief"},
		`/my\ bin/glidepath ''`:          {"/my bin/glidepath", ""},
		`C:\tools\glidepath.exe gate`:    {`C:\tools\glidepath.exe`, "gate"},
		`glidepath statusline | tr a b`:  nil,
		`glidepath gate; mine.sh`:        nil,
		`glidepath 'gate`:                nil,
		`glidepath gate\`:                nil,
		``:                               nil,
	} {
		if got := Split(commandLine); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", commandLine, got, want)
		}
	}
}

func TestSplitUndoesJoin(t *testing.T) {
	word := rapid.StringOf(rapid.RuneFrom([]rune("ab é予 '\"\\$`;|&\n\t#*~")))
	testkit.Check(t, func(t *rapid.T) {
		words := append([]string{"/" + word.Draw(t, "program")}, rapid.SliceOfN(word, 0, 3).Draw(t, "args")...)
		if got := Split(Join(words[0], words[1:]...)); !slices.Equal(got, words) {
			t.Fatalf("got %q", got)
		}
	})
}

// The shells themselves say whether a command line starts the program. The test's own
// program stands in, asked to list this test.
func TestShellsStartWhatJoinNames(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	m := testkit.NewMachine(t)
	program := filepath.Join(m.Home, "o'neil's $HOME (x86) & é", filepath.Base(self))
	built, err := os.ReadFile(self)
	if err != nil {
		t.Fatal(err)
	}
	m.Write(strings.TrimPrefix(program, m.Home), string(built))
	if err := os.Chmod(program, 0o700); err != nil {
		t.Fatal(err)
	}
	commandLine := Join(program, "-test.list=^"+t.Name()+"$")
	for _, name := range []string{"SystemRoot", "ProgramFiles", "PATHEXT"} { // Windows' shells need these
		m.Vars[name] = os.Getenv(name)
	}
	env := m.Env()
	if out, err := (Command{Text: commandLine, Timeout: time.Minute}).Run(env); err != nil || !strings.Contains(out, t.Name()) {
		t.Errorf("%s: %v: %s", commandLine, err, out)
	}
	if runtime.GOOS == "windows" {
		if out, err := exec.Command("powershell", "-NoProfile", "-Command", commandLine).CombinedOutput(); err != nil || !strings.Contains(string(out), t.Name()) {
			t.Errorf("PowerShell: %s: %v: %s", commandLine, err, out)
		}
	}
}
