package dispatch

import (
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/hook"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/testkit"
)

func TestNothingHeavyIsLinked(t *testing.T) {
	deps, err := exec.Command("go", "list", "-deps", "../../../glidepath-hook").Output()
	if err != nil || !strings.Contains(string(deps), "tidwall/gjson") {
		t.Fatalf("go list: %v: %s", err, deps)
	}
	if heavy := regexp.MustCompile(`(?m)^(net|net/http|regexp|crypto/.*|.*(keyring|sqlite|cobra|bubbletea|lipgloss|beeep).*)$`).FindAll(deps, -1); heavy != nil {
		t.Errorf("glidepath-hook links %s", heavy)
	}
}

func TestAPanicIsLogged(t *testing.T) {
	m := testkit.NewMachine(t)
	hook.Run(m.Env(), "gate", nil, func(hook.Invocation) error { panic("boom") })
	if faults, _ := state.Faults(m.Env()); len(faults) != 1 || faults[0].Message != "panic: boom" {
		t.Errorf("the faults are %v", faults)
	}
}

func TestPayloadsPastTheLimitsAreRefused(t *testing.T) {
	open := `{"hook_event_name":"SessionStart","x":`
	for want, payload := range map[string]string{
		"over 16 MB":        open + `"` + strings.Repeat("a", 16<<20) + `"}`,
		"nested too deeply": open + strings.Repeat("[", 1<<20) + strings.Repeat("]", 1<<20) + "}",
	} {
		m := testkit.NewMachine(t)
		Run(m.Env(payload), []string{"brief"})
		if faults, _ := state.Faults(m.Env()); m.Out.Len() > 0 || len(faults) != 1 || !strings.Contains(faults[0].Message, want) {
			t.Errorf("printed %q with faults %v, want %s", &m.Out, faults, want)
		}
	}
}

func TestARedrawWithNothingNewWritesNothing(t *testing.T) {
	m := testkit.NewMachine(t)
	m.Write(".claude.json", string(testkit.Sample(t, "usage/30-claude-json-cache.json")))
	payload := testkit.Payload("s1", 1, testkit.Figure{Key: "five_hour", Used: 30, ResetsAt: m.Now.Add(time.Hour)})
	Run(m.Env(payload), []string{"statusline"})
	eachFile := func(visit func(string, fs.FileInfo)) {
		t.Helper()
		if err := filepath.Walk(m.Home, func(path string, info fs.FileInfo, err error) error {
			visit(path, info)
			return err
		}); err != nil {
			t.Fatal(err)
		}
	}
	before := map[string]fs.FileInfo{}
	eachFile(func(path string, info fs.FileInfo) { before[path] = info })

	m.Now = m.Now.Add(10 * time.Second)
	Run(m.Env(payload), []string{"statusline"})
	eachFile(func(path string, info fs.FileInfo) {
		if old := before[path]; old == nil || !os.SameFile(old, info) || old.Size() != info.Size() || !old.ModTime().Equal(info.ModTime()) {
			t.Errorf("%s was written", path)
		}
	})
}

func FuzzPayload(f *testing.F) {
	for _, folder := range []string{"statusline", "hooks", "usage"} {
		for _, seed := range testkit.Samples(f, folder) {
			f.Add(string(seed))
		}
	}
	f.Add(`{"session_id":"../../x","model":7,"cost":{"total_api_duration_ms":1e999},"context_window":{"used_percentage":1e-300,` +
		`"current_usage":{"input_tokens":1e17}},"rate_limits":{"five_hour":{"used_percentage":5,"resets_at":"0000-01-01T00:00:00+23:00"}}}`)
	f.Fuzz(func(t *testing.T, payload string) {
		m := testkit.NewMachine(t)
		m.Now = m.Now.Add(5 * time.Hour) // when the samples were taken
		for _, command := range []string{"statusline", "brief", "gate"} {
			m.Out.Reset()
			Run(m.Env(payload), []string{command})
			if drew := m.Out.Len() > 0; command == "statusline" && !drew || command != "statusline" && drew && !json.Valid(m.Out.Bytes()) {
				t.Errorf("%s printed %q", command, &m.Out)
			}
		}
		faults, _ := state.Faults(m.Env())
		for _, fault := range faults {
			if strings.HasPrefix(fault.Message, "panic") || fault.Command == "store" {
				t.Error(fault)
			}
		}
	})
}
