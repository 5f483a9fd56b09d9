//go:build e2e

package e2e

import (
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/internal/testkit/lab"
)

// Each way of installing with Go ends with glidepath-hook in the settings and in
// the plugin. These run as the user who has Go, in a new home folder, and start no client.
func TestInstallingWithGoWiresTheFastProgram(t *testing.T) {
	t.Parallel()
	var vars map[string]string
	settings, err := exec.Command("go", "env", "-json", "GOROOT", "GOCACHE", "GOMODCACHE").Output()
	if err == nil {
		err = json.Unmarshal(settings, &vars)
	}
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct{ script, folder string }{
		"go_run":     {"go run ./cmd/glidepath install --no-poll", ".local/bin"},
		"go_install": {"go install ./cmd/glidepath && cd && go/bin/glidepath install --no-poll", "go/bin"},
		"over_an_old_hook": {`go install -ldflags=-X=github.com/glidepath/glidepath/internal/host.version=0.0.1 ./cmd/glidepath-hook &&
			go install ./cmd/glidepath && ~/go/bin/glidepath install --no-poll`, "go/bin"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := testkit.NewMachine(t)
			m.Write(".config/go/telemetry/mode", "off") // or a child of go's writes there after the test
			maps.Copy(m.Vars, vars)
			claude := m.Write("bin/claude", "#!/bin/sh\necho "+lab.ClientVersion+"\n")
			if err := os.Chmod(claude, 0o700); err != nil {
				t.Fatal(err)
			}
			m.Vars["PATH"], m.Vars["GOPROXY"] = filepath.Dir(claude)+":"+filepath.Join(vars["GOROOT"], "bin")+":/usr/bin:/bin", "off"
			cmd := exec.Command("/bin/sh", "-c", c.script)
			cmd.Dir, cmd.Env = "..", m.Env().Environ()
			output, err := cmd.CombinedOutput()
			if err != nil || strings.Contains(string(output), "warning") {
				t.Fatalf("%v:\n%s", err, output)
			}
			hook := filepath.Join(m.Home, c.folder, "glidepath-hook")
			for file, want := range map[string]string{"settings.json": " statusline", "skills/glidepath/hooks/program.js": `"`} {
				content, _ := os.ReadFile(filepath.Join(m.Home, ".claude", file))
				wantIn(t, file+" after\n"+string(output), string(content), hook+want)
			}
		})
	}
}
