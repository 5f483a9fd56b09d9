package install

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/glidepath/glidepath/cmd/internal/setup/userfile"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/shell"
	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/internal/text"
)

// A user has a machine with a program called glidepath on it, which is never run.
type user struct {
	*testkit.Machine
	t                 testkit.T
	program, settings string
}

func newUser(t testkit.T) *user {
	m := testkit.NewMachine(t)
	return &user{m, t, m.Write("my bin/"+executable("glidepath"), "program"), filepath.Join(m.Home, ".claude", "settings.json")}
}

func (u *user) env() host.Env {
	env := u.Env()
	env.Executable = func() (string, error) { return u.program, nil }
	return env
}

// do runs a command that must succeed, and returns the settings after it.
func (u *user) do(command func(host.Env, Options) error, o Options) string {
	u.t.Helper()
	u.check(command(u.env(), o))
	return u.read(u.settings)
}

func (u *user) read(path string) string {
	data, err := os.ReadFile(path)
	if !errors.Is(err, fs.ErrNotExist) {
		u.check(err)
	}
	return string(data)
}

func (u *user) link(target, name string) string {
	name = filepath.Join(u.Home, name)
	u.check(errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.Symlink(target, name)))
	return name
}

func (u *user) check(err error) {
	u.t.Helper()
	if err != nil {
		u.t.Fatal(err)
	}
}

// roundTrip holds for any settings: install works, a second changes nothing,
// and uninstall gives back every byte.
func roundTrip(t testkit.T, original string, o Options) (installed string) {
	t.Helper()
	u := newUser(t)
	u.Write(".claude/settings.json", original)
	installed = u.do(Install, o)
	setup := Inspect(u.env(), "")
	for _, name := range []string{"statusline", "gate", "brief"} {
		if command := setup.Commands[name]; command.Text == "" || command.Missing != nil || setup.Troubles != nil {
			t.Fatal(name, " is not set up: ", setup, "\n", installed)
		}
	}
	if again := u.do(Install, Options{}); again != installed {
		t.Fatal("a second install changed\n", installed, "\nto\n", again)
	}
	if after := u.do(Uninstall, Options{}); after != original {
		t.Fatal("uninstall turned\n", original, "\ninto\n", after)
	}
	return installed
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const tidy = "{\n  \"model\": \"opus é\"\n}\n"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(tidy)
	for name, c := range map[string]struct{ original, prefix string }{
		"empty":        {"", "{\n  \"statusLine\": {\n    \"type\""},
		"blank":        {" \r\n", "{\r\n  \"statusLine\": {\r\n    \"type\""},
		"empty object": {"{ }", "{\n  \"statusLine\": {\n    \"type\""},
		"one row":      {`{"a":1e3,"b":"\u00e9<"}`, `{"a":1e3,"b":"\u00e9<","statusLine":{"type"`},
		"tabs, CRLF":   {"{\r\n\t\"a\": 1\r\n}", "{\r\n\t\"a\": 1,\r\n\t\"statusLine\": {\r\n\t\t\"type\""},
		"BOM":          {"\ufeff" + tidy, "\ufeff{\n  \"model\": \"opus é\",\n  \"statusLine\""},
		"UTF-16":       {wide, wide[:len(wide)-6] + ",\x00"},
		"Latin-1":      {"{\"a\":\"caf\xe9\"}", "{\"a\":\"caf\xe9\","},
		"nulls":        {`{"statusLine":null,"hooks":null}`, `{"statusLine":{"type"`},
		"comma first":  {"{ \"a\": 1\n, \"b\": 2\n}", "{ \"a\": 1\n, \"b\": 2, \"statusLine\""},
		"keys twice":   {`{"hooks":{"Stop":[]},"hooks":{"PreToolUse":[],"PreToolUse":[ ]}}`, `{"hooks":{"Stop":[]},"hooks":{"PreToolUse":[],"PreToolUse":[{`},
	} {
		t.Run(name, func(t *testing.T) {
			installed := roundTrip(t, c.original, Options{})
			if !strings.HasPrefix(installed, c.prefix) || !json.Valid(text.Decode([]byte(installed))) {
				t.Errorf("got %q", installed)
			}
			if strings.Contains(c.original, "\r\n") && strings.Count(installed, "\n") != strings.Count(installed, "\r\n") {
				t.Errorf("line ends are mixed: %q", installed)
			}
		})
	}
}

// scratch lends a property the test's folders.
type scratch struct {
	*rapid.T
	test *testing.T
}

func (s scratch) TempDir() string { return s.test.TempDir() }

func TestAnySettingsComeBack(t *testing.T) {
	members := [][]string{
		{`"env": {"A": "<b> & c"}`, `"permissions": {"allow": []}`},
		{
			`"statusLine": {}`, `"statusLine": {"padding": 2}`,
			`"statusLine": {"command": "jq -r '\"\\(.a)\"' \u0026\u0026 x", "type": "command", "padding": 2}`,
			`"statusLine": {"type": "command", "refreshInterval": 1.5, "command": "glidepath statusline | tr a b"}`,
		},
		{
			`"hooks": {}`, `"hooks": {"PreToolUse": [], "Later": [{"hooks": []}]}`,
			`"hooks": {"PostToolUse": [{"hooks": [{"type": "command", "command": "echo glidepath brief"}, {"type": "prompt"}]}]}`,
			`"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "~/my-glidepath alert"}]}]}`,
		},
	}
	testkit.Check(t, func(r *rapid.T) {
		var chosen []string
		for _, kind := range rapid.Permutation(members).Draw(r, "order") {
			if rapid.Bool().Draw(r, "present") {
				chosen = append(chosen, rapid.SampledFrom(kind).Draw(r, "member"))
			}
		}
		original := "{" + strings.Join(chosen, ", ") + "}"
		if indent := rapid.SampledFrom([]string{"", "  ", "    ", `\t`}).Draw(r, "indent"); indent != "" {
			original = gjson.Get(original, `@pretty:{"indent":"`+indent+`"}`).Raw
		}
		original = strings.ReplaceAll(original, "\n", rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(r, "newline"))
		roundTrip(scratch{r, t}, original, Options{
			Replace: rapid.Bool().Draw(r, "replace"),
			Alerts:  new(rapid.Bool().Draw(r, "alerts")), Journal: new(rapid.Bool().Draw(r, "journal")),
		})
	})
}

func TestBadSettingsAreLeftAlone(t *testing.T) {
	for original, want := range map[string]string{
		`{"hooks":{},`:                               ":1: unexpected end",
		"{\n\"a\": 1\n\"b\": 2}":                     ":3: invalid character",
		"{\n// mine\n}":                              ":2: a comment or a trailing comma",
		"\n[]":                                       ":2: the settings are not a JSON object",
		"{\n\"hooks\": []}":                          ":2: hooks is not an object",
		"{\"hooks\": {\n\"PreToolUse\": {}}}":        ":2: PreToolUse is not a list",
		"{\n\n\"statusLine\": \"mine.sh\"}":          ":3: statusLine is not an object",
		`{"a":` + strings.Repeat("[", 1<<20):         ":1: ",
		`{}` + strings.Repeat(" ", userfile.MaxSize): " is over 4 MB",
	} {
		u := newUser(t)
		u.Write(".claude/settings.json", original)
		err := Install(u.env(), Options{Poll: new(false)})
		if err == nil || !strings.HasPrefix(err.Error(), u.settings+want) {
			t.Errorf("%.40q: got %v, want %s", original, err, want)
		}
		if u.read(u.settings) != original || u.read(u.env().ConfigFile()) != "" {
			t.Errorf("%.40q: something was written", original)
		}
	}
}

func TestUninstallKeepsLaterEdits(t *testing.T) {
	u := newUser(t)
	u.Write(".claude/settings.json", `{"statusLine":{"type":"command","command":"mine.sh","padding":1}}`)
	edited := strings.NewReplacer(
		`"padding":1`, `"padding":3`, `"refreshInterval":10`, `"refreshInterval":4`, `"timeout":5`, `"timeout":9`,
		`"SessionStart":[{"hooks":[`, `"SessionStart":[{"hooks":[{"command":"hello.sh"},`,
	).Replace(u.do(Install, Options{}))
	u.Write(".claude/settings.json", edited)
	if got := u.do(Install, Options{}); got != edited {
		t.Errorf("install undid the edits:\n%s", got)
	}
	const want = `{"statusLine":{"type":"command","command":"mine.sh","padding":3},"hooks":{"SessionStart":[{"hooks":[{"command":"hello.sh"}]}]}}`
	if got := u.do(Uninstall, Options{}); got != want {
		t.Errorf("got %s", got)
	}
}

func TestUninstallWithoutTheStateFolder(t *testing.T) {
	const original = `{"statusLine":{"type":"command","command":"echo \"it's $0\""}}`
	for _, replaceLater := range []bool{false, true} {
		u := newUser(t)
		u.Write(".claude/settings.json", original)
		u.do(Install, Options{})
		u.check(os.RemoveAll(u.env().StateDir()))
		u.do(Install, Options{Replace: replaceLater})
		if got := u.do(Uninstall, Options{}); got != original {
			t.Errorf("got %s", got)
		}
	}
}

func TestADroppedStatusLineOutlastsADamagedRecord(t *testing.T) {
	const original = `{"statusLine":{"type":"command","command":"mine.sh"}}`
	for _, atOnce := range []bool{false, true} {
		u := newUser(t)
		u.Write(".claude/settings.json", original)
		u.do(Install, Options{Replace: atOnce})
		u.do(Install, Options{Replace: true, Alerts: new(true)})
		u.check(os.Truncate(recordFile(u.env(), u.settings).Path, 0))
		if got := u.do(Uninstall, Options{}); got != original {
			t.Errorf("got %s", got)
		}
	}
}

func TestUpgradeTakesOverEveryCopy(t *testing.T) {
	u := newUser(t)
	u.Write(".claude/settings.json", `{
		"statusLine": {"type": "command", "command": "C:/'Old Tools/Glidepath-Hook.exe' statusline --above mine.sh"},
		"hooks": {
			"PreToolUse": [{"matcher": "Agent", "hooks": [{"type": "command", "command": "~/old/glidepath gate"}]}],
			"SessionStart": [{"hooks": [{"command": "/old/glidepath", "args": ["brief"]}, {"command": "/old/glidepath brief"}]}],
			"Stop": [{"hooks": [{"type": "command", "command": "/old/glidepath alert"}]}]}}`)
	got := u.do(Install, Options{})
	if strings.Contains(strings.ToLower(got), "/old") || strings.Contains(got, "Old Tools") ||
		gjson.Get(got, "statusLine.command").Str != shell.Join(u.program, append([]string{"statusline"}, shell.AboveArgs("mine.sh")...)...) {
		t.Errorf("got %s", got)
	}
	for event, want := range map[string]string{"PreToolUse": "gate", "SessionStart": "brief", "Notification": "alert"} {
		commands := gjson.Get(got, "hooks."+event+".#.hooks.#.command|@flatten").Array()
		if len(commands) != 1 || commands[0].Str != shell.Join(u.program, want) {
			t.Errorf("%s runs %v", event, commands)
		}
	}
}

func TestLinkAndModeSurvive(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links need a privilege, and files have no mode")
	}
	u := newUser(t)
	target := u.Write("dotfiles/claude.json", "{}")
	u.check(os.Chmod(target, 0o640))
	u.link("../dotfiles/claude.json", ".claude/settings.json")
	for _, command := range []func(host.Env, Options) error{Install, Uninstall} {
		got := u.do(command, Options{})
		if info, err := os.Stat(target); err != nil || info.Mode() != 0o640 || !sameFile(target, u.settings) || u.read(target) != got {
			t.Errorf("the link or the mode is lost: %v, %v", info, err)
		}
	}
	u.check(os.Remove(target))
	if err := Install(u.env(), Options{}); err == nil || !strings.Contains(err.Error(), "is a link to a file that is missing") {
		t.Errorf("got %v", err)
	}
}

func TestPathOutlastsAnUpgrade(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links need a privilege")
	}
	u := newUser(t)
	u.program = u.Write("Cellar/1.0/glidepath", "program")
	linked := u.link(u.program, "brew/glidepath")
	other := u.Write("other/glidepath", "another program")
	for _, c := range []struct{ path, invoked, want string }{
		{filepath.Dir(other) + ":" + filepath.Dir(linked), "glidepath", linked},
		{"", linked, linked},
		{filepath.Dir(u.program) + ":" + filepath.Dir(linked), "glidepath", linked},
		{filepath.Dir(other), u.program, filepath.Join(u.Home, ".local/share/glidepath/bin/glidepath")},
	} {
		u.Vars["PATH"] = c.path
		if p, err := locate(u.env(), c.invoked); err != nil || p.full != c.want {
			t.Errorf("%+v: got %s, %v", c, p.full, err)
		}
	}
}

func TestHookProgramOfTheSameVersion(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in is a shell script")
	}
	for version, used := range map[string]bool{host.Version(): true, "0.0.1": false} {
		u := newUser(t)
		beside := u.Write("my bin/glidepath-hook", "#!/bin/sh\necho glidepath-hook "+version+"\n")
		u.check(os.Chmod(beside, 0o700))
		u.do(Install, Options{Alerts: new(true)})
		for name, command := range Inspect(u.env(), "").Commands {
			if strings.Contains(command.Text, beside) != (used && name != "alert") {
				t.Errorf("version %s: %s", version, command.Text)
			}
		}
		if strings.Contains(u.Out.String(), "its version is 0.0.1") == used {
			t.Errorf("version %s:\n%s", version, &u.Out)
		}
	}
}

func TestGoRunCopiesItself(t *testing.T) {
	for _, dir := range []string{"tmp/go-build123/b001/exe/", "cache/ab/" + strings.Repeat("ab", 32) + "-d/"} {
		u := newUser(t)
		u.program = u.Write(dir+executable("glidepath"), "built")
		lasting := filepath.Join(u.Home, ".local", "bin", executable("glidepath"))
		if u.do(Install, Options{DryRun: true}); u.read(lasting) != "" {
			t.Error("a dry run made the copy")
		}
		got := u.do(Install, Options{})
		if u.read(lasting) != "built" || gjson.Get(got, "statusLine.command").Str != shell.Join(lasting, "statusline") {
			t.Errorf("got %s", got)
		}
		if !strings.Contains(u.Out.String(), "Copied glidepath to "+filepath.Join("~", ".local", "bin", "glidepath")) {
			t.Errorf("it does not say where:\n%s", &u.Out)
		}
	}
}
