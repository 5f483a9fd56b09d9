// Package testkit gives tests a machine of their own: a scratch home, a clock
// that they set, and samples of what the client and the endpoint send.
package testkit

import (
	"bytes"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/glidepath/glidepath/internal/host"
)

// The payloads are the real client's, with made-up ids and paths. The endpoint's
// replies have every known shape, with made-up values as of Noon.
//
//go:embed samples
var samples embed.FS

// T is the part of testing.T that this package needs.
type T interface {
	Helper()
	TempDir() string
	Fatal(...any)
}

// Noon returns the time at which tests start: Friday 2026-12-25T12:00:00Z.
func Noon() time.Time { return time.Date(2026, 12, 25, 12, 0, 0, 0, time.UTC) }

// Sample returns a file under samples, such as "usage/08-credits-eur.json".
func Sample(t T, name string) []byte {
	t.Helper()
	data, err := samples.ReadFile("samples/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// Samples returns every file of a folder under samples, as seeds for fuzzing.
func Samples(t T, folder string) [][]byte {
	t.Helper()
	entries, err := samples.ReadDir("samples/" + folder)
	if err != nil {
		t.Fatal(err)
	}
	var all [][]byte
	for _, entry := range entries {
		all = append(all, Sample(t, folder+"/"+entry.Name()))
	}
	return all
}

// Machine is a scratch home with its own variables and clock.
type Machine struct {
	Home     string
	Vars     map[string]string
	Now      time.Time
	Out, Err bytes.Buffer
	t        T
}

// NewMachine returns an empty machine at Noon. It cannot start a refresh.
func NewMachine(t T) *Machine {
	home := t.TempDir()
	return &Machine{Home: home, Vars: HomeVars(home), Now: Noon(), t: t}
}

// HomeVars returns the variables that put everything under home, on any system.
func HomeVars(home string) map[string]string {
	return map[string]string{
		"HOME": home, "USERPROFILE": home,
		"AppData": filepath.Join(home, ".config"), "LocalAppData": filepath.Join(home, ".local", "state"),
		"GLIDEPATH_MANAGED_DIR": filepath.Join(home, "managed"),
	}
}

// Env returns the machine as a command sees it, with stdin to read.
func (m *Machine) Env(stdin ...string) host.Env {
	return host.Env{
		IsGlidepath: true,
		In:          strings.NewReader(strings.Join(stdin, "")), Out: &m.Out, Err: &m.Err,
		Now: func() time.Time { return m.Now },
		LookupEnv: func(name string) (string, bool) {
			value, ok := m.Vars[name]
			return value, ok
		},
		Environ: func() (environ []string) {
			for name, value := range m.Vars {
				environ = append(environ, name+"="+value)
			}
			return environ
		},
		Executable: func() (string, error) { return "", errors.New("a test machine has no program to start") },
	}
}

// Write makes a file at a slash-separated path under the home, and returns its full path.
func (m *Machine) Write(path, contents string) string {
	m.t.Helper()
	path = filepath.Join(m.Home, filepath.FromSlash(path))
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(contents), 0o600)); err != nil {
		m.t.Fatal(err)
	}
	return path
}

// Figure is a limit in a payload.
type Figure struct {
	Key      string
	Used     float64
	ResetsAt time.Time
}

// Payload returns what the client hands a status line after a session's nth reply.
func Payload(session string, replies int, figures ...Figure) string {
	limits := map[string]any{}
	for _, f := range figures {
		limits[f.Key] = map[string]any{"used_percentage": f.Used, "resets_at": f.ResetsAt.Unix()}
	}
	data, _ := json.Marshal(map[string]any{ // plain maps always marshal
		"session_id":  session,
		"cwd":         "/home/dev/api",
		"model":       map[string]any{"id": "claude-opus-5-6", "display_name": "Opus 5.6"},
		"cost":        map[string]any{"total_api_duration_ms": 1000 * replies},
		"rate_limits": limits,
		"context_window": map[string]any{
			"context_window_size": 1_000_000, "used_percentage": 31,
			"current_usage": map[string]any{"input_tokens": 4000, "cache_read_input_tokens": 120_000},
		},
	})
	return string(data)
}

// Files describes each file in the home by its size and time, to show that nothing was written.
func (m *Machine) Files() map[string]string {
	all := map[string]string{}
	err := filepath.WalkDir(m.Home, func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := os.Stat(path) // a folder's listing can be out of date on Windows
		if err == nil {
			all[path] = fmt.Sprint(info.Size(), info.ModTime())
		}
		return err
	})
	if err != nil {
		m.t.Fatal(err)
	}
	return all
}
