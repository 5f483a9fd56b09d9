//go:build unix

package main

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/hook/dispatch"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/usage"
)

// wantHooksWork runs the status line on a payload with a new figure, and the other hooks after it.
func (w *workstation) wantHooksWork(used int) {
	w.t.Helper()
	row := w.run(w.payload("session-1", used, float64(used)), "statusline")
	if !strings.Contains(row, fmt.Sprintf(" %d%%", used)) || !strings.Contains(row, "31%") {
		w.t.Fatalf("the status line does not draw its payload of %d%%:\n%s", used, row)
	}
	for _, call := range [][2]string{
		{"brief", "SessionStart-startup"}, {"brief", "UserPromptSubmit"}, {"brief", "SubagentStart"},
		{"gate", "PreToolUse-Agent"}, {"gate", "PostToolUse-Agent"}, {"gate", "SubagentStop"},
	} {
		if output := w.run(string(testkit.Sample(w.t, "hooks/"+call[1]+".json")), call[0]); strings.Contains(output, `"deny"`) {
			w.t.Fatalf("a fault reads as a denial: %s", output)
		}
	}
}

// usedWorkstation has the files of some use, and figures that the gate lets pass.
func usedWorkstation(t *testing.T) *workstation {
	w := newWorkstation(t)
	w.Write(".claude.json", `{"oauthAccount": {"accountUuid": "sam", "organizationUuid": "home"}}`)
	w.answer(200, "06-ultra-no-five-hour.json")
	w.run("", "refresh")
	for used := 20; used < 24; used++ {
		w.wantHooksWork(used)
	}
	return w
}

func (w *workstation) wantHealed(used int) {
	w.t.Helper()
	w.wantHooksWork(used)
	w.wantStatus(`limits.#(key=="five_hour").used`, strconv.Itoa(used))
	if history := w.history(); !slices.Contains(history, float64(used)) {
		w.t.Fatalf("the history lacks %d: %v", used, history)
	}
}

func TestDamagedStateHeals(t *testing.T) {
	for name, damage := range map[string]func([]byte) []byte{
		"cut short":   func(data []byte) []byte { return data[:max(len(data)-20, 0)] },
		"emptied":     func([]byte) []byte { return nil },
		"zeroed":      func(data []byte) []byte { return make([]byte, len(data)) },
		"no version":  func(data []byte) []byte { return []byte(strings.ReplaceAll(string(data), `{"v":`, `{"w":`)) },
		"wrong types": func([]byte) []byte { return []byte(`{"v":1,"limits":7,"figures":{},"poll":[],"used":"x"}` + "\n") },
	} {
		t.Run(name, func(t *testing.T) {
			w := usedWorkstation(t)
			files, _ := w.walk(w.Env().StateDir())
			for _, path := range files {
				data, err := os.ReadFile(path)
				w.check(err)
				w.check(os.WriteFile(path, damage(data), 0o600))
			}
			w.answer(503, "18-empty-object.json")
			w.wantHealed(30)
			if history := w.history(); name == "cut short" && !slices.Equal(history, []float64{20, 21, 22, 30}) {
				t.Errorf("the history has lost more than its last line: %v", history)
			}
		})
	}
}

func TestNewerFilesAreLeftAlone(t *testing.T) {
	w := usedWorkstation(t)
	w.later(time.Minute)
	w.wantHooksWork(29) // One row whose version alone differs would be damage, so the history gets a second.
	_, err := w.try("", "refresh")
	w.check(err)
	files, _ := w.walk(w.Env().StateDir())
	newer, longAgo := map[string]string{}, time.Now().AddDate(0, 0, -15)
	for _, path := range files {
		data, err := os.ReadFile(path)
		w.check(err)
		if strings.HasPrefix(string(data), `{"v":`) {
			newer[path] = strings.ReplaceAll(string(data), `{"v":`, `{"v":9`)
			w.check(os.WriteFile(path, []byte(newer[path]), 0o600))
			w.check(os.Chtimes(path, longAgo, longAgo))
		}
	}
	for used := 30; used < 33; used++ {
		w.later(10 * time.Minute)
		w.wantHooksWork(used)
		if output, err := w.try("", "refresh"); err == nil || !strings.Contains(output, "newer glidepath") {
			t.Errorf("refresh ended with %v:\n%s", err, output)
		}
	}
	w.wantRequests(1) // from before
	for path, want := range newer {
		if got, err := os.ReadFile(path); string(got) != want {
			t.Errorf("%s is now %q, %v", path, got, err)
		}
	}
	if listed := state.In(w.Env()).Newer(); len(listed) != len(newer) || len(newer) < 4 {
		t.Errorf("of %d newer files, these are listed: %v", len(newer), listed)
	}
}

// withoutRootsPowers returns a prelude under which root obeys a file's mode, like any owner.
func withoutRootsPowers(t *testing.T) string {
	setpriv, err := exec.LookPath("setpriv")
	if err != nil {
		t.Skip("root writes whatever the mode, and this system has no setpriv to stop that")
	}
	return `exec ` + setpriv + ` --bounding-set=-dac_override --inh-caps=-dac_override "$0" "$@"`
}

func TestDiskThatTakesNoWrites(t *testing.T) {
	chmod := func(w *workstation, file, folder os.FileMode) {
		files, folders := w.walk(w.Env().StateDir())
		for _, path := range files {
			w.check(os.Chmod(path, file))
		}
		for _, path := range folders {
			w.check(os.Chmod(path, folder))
		}
	}
	for name, spoil := range map[string]func(*workstation) (mend func()){
		// Past this limit on a file's size, a write is cut short and fails as on a full disk.
		"full": func(w *workstation) func() {
			w.prelude = "ulimit -f 0"
			return func() { w.prelude = "" }
		},
		// A log can still grow into its last block when there is none for a new file.
		"nearly full": func(w *workstation) func() {
			w.Write(".claude.json", fmt.Sprintf(`{"oauthAccount": {"accountUuid": "sam", "organizationUuid": "home", "emailAddress": %q}}`,
				strings.Repeat("m", 8192)))
			w.prelude = "ulimit -f 8"
			return func() { w.prelude = "" }
		},
		"read-only": func(w *workstation) func() {
			if os.Geteuid() == 0 {
				w.prelude = withoutRootsPowers(w.t)
			}
			chmod(w, 0o400, 0o500)
			return func() {
				w.prelude = ""
				chmod(w, 0o600, 0o700)
			}
		},
		"not a folder": func(w *workstation) func() {
			w.Vars["XDG_STATE_HOME"] = w.Write("file", "")
			return func() { delete(w.Vars, "XDG_STATE_HOME") }
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := usedWorkstation(t)
			before, _ := w.walk(w.Home)
			w.later(10 * time.Minute)
			mend := spoil(w)
			w.wantHooksWork(30)
			w.wantHooksWork(31)
			if row := w.run(w.payload("session-1", 31, 31), "statusline"); !strings.Contains(row, "state!") {
				t.Errorf("the status line does not say that it cannot store:\n%s", row)
			}
			if output, err := w.try("", "refresh"); err == nil || !strings.Contains(output, "hint:") {
				t.Errorf("refresh ended with %v:\n%s", err, output)
			}
			w.wantRequests(1) // none that could not be scheduled
			mend()

			after, _ := w.walk(w.Home)
			for _, path := range after {
				if strings.Contains(path, ".tmp-") && !slices.Contains(before, path) {
					t.Errorf("%s was left behind", path)
				}
			}
			// The session's figure has not moved since, and is stored now.
			w.answer(503, "18-empty-object.json")
			w.wantHealed(31)
			if history := w.history(); !slices.Equal(history, []float64{20, 21, 22, 23, 31}) {
				t.Errorf("the history is %v", history)
			}
		})
	}
}

func TestAFullDiskGivesNoOldFigureAsCurrent(t *testing.T) {
	w := usedWorkstation(t)
	w.prelude = "ulimit -f 0"
	w.run(w.payload("session-1", 97, 97), "statusline")
	for _, event := range []string{"SessionStart-startup", "UserPromptSubmit"} {
		output := w.run(string(testkit.Sample(t, "hooks/"+event+".json")), "brief")
		if strings.Contains(output, "23% used") && !strings.Contains(output, "maybe higher by now") {
			t.Errorf("the brief gives the last stored figure as current: %s", output)
		}
	}
	w.prelude = ""
	if output := w.run(string(testkit.Sample(t, "hooks/SessionStart-startup.json")), "brief"); !strings.Contains(output, "23% used") || strings.Contains(output, "maybe higher") {
		t.Errorf("with room again, the brief is %s", output)
	}
}

const writerHome = "GLIDEPATH_TEST_WRITER_HOME"

// keepWriting draws status lines without a pause, so that a kill is likely to
// land in a write. It prints each figure once that is stored.
func keepWriting(t *testing.T, home string, first int) {
	w := &workstation{Machine: &testkit.Machine{Vars: testkit.HomeVars(home), Now: testkit.Noon()}, t: t}
	for n := first; ; n++ {
		dispatch.Run(w.Env(w.payload("session-1", n, float64(n)/1000)), []string{"statusline"})
		w.Out.Reset()
		fmt.Println(n)
	}
}

func TestKillInTheMiddleOfWrites(t *testing.T) {
	if home := os.Getenv(writerHome); home != "" {
		first, _ := strconv.Atoi(os.Getenv("FIRST"))
		keepWriting(t, home, first)
	}
	w := newWorkstation(t)
	w.Write(".config/glidepath/config.toml", "[poll]\nenabled = false")
	random := rand.New(rand.NewPCG(1, 2))
	var stored []float64
	next := 1
	for range 40 {
		writer := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		writer.Env = append(w.Env().Environ(), writerHome+"="+w.Home, "FIRST="+strconv.Itoa(next))
		out, err := writer.StdoutPipe()
		w.check(err)
		w.check(writer.Start())
		killed := false
		for rows := bufio.NewScanner(out); rows.Scan(); {
			n, err := strconv.Atoi(rows.Text())
			w.check(err)
			if stored, next = append(stored, float64(n)/1000), n+2; !killed {
				time.Sleep(time.Duration(random.IntN(2000)) * time.Microsecond) // picks the moment
				w.check(writer.Process.Kill())
				killed = true
			}
		}
		_ = writer.Wait() // killed
		if limit, _ := w.store().Snapshot(usage.Query{Passive: true}).Limit("five_hour"); limit.Used < stored[len(stored)-1] {
			t.Fatalf("after a kill the figure is %v, want at least %v", limit.Used, stored[len(stored)-1])
		}
	}
	history := w.history()
	for _, used := range stored {
		if !slices.Contains(history, used) {
			t.Errorf("the history has lost %v", used)
		}
	}
	w.wantHealed(45)
}

func TestRefreshPrunesAllButTheHistory(t *testing.T) {
	w := usedWorkstation(t)
	w.Write(".config/glidepath/config.toml", "[poll]\nenabled = false")
	store := w.store()
	gone := []string{state.In(w.Env()).Session("session-1").Path, filepath.Join(string(store.Dir()), ".tmp-1"), filepath.Join(w.Env().StateDir(), ".tmp-2")}
	longAgo := time.Now().AddDate(0, 0, -15)
	for _, path := range gone {
		w.check(os.WriteFile(path, nil, 0o600))
	}
	files, _ := w.walk(w.Env().StateDir())
	for _, path := range files {
		w.check(os.Chtimes(path, longAgo, longAgo))
	}
	w.run(w.payload("session-2", 1, 24), "statusline")
	w.run("", "refresh")

	files, _ = w.walk(w.Env().StateDir())
	for _, path := range gone {
		if slices.Contains(files, path) {
			t.Errorf("%s is still there", path)
		}
	}
	if !slices.Contains(files, state.In(w.Env()).Session("session-2").Path) {
		t.Error("a live session's file is gone")
	}
	if history := w.history(); !slices.Equal(history, []float64{20, 21, 22, 23, 24}) {
		t.Errorf("the history is %v", history)
	}
}
