//go:build e2e

package screenshots

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/internal/testkit/lab"
	"github.com/glidepath/glidepath/internal/testkit/shot"
)

func TestMain(m *testing.M) { os.Exit(lab.Main(m)) }

// save draws a screen on both backgrounds, as NAME-dark.png and NAME-light.png.
func save(t *testing.T, name, screen string) {
	t.Helper()
	for _, scheme := range shot.Schemes() {
		saveOn(t, scheme, name, screen)
	}
}

// saveOn is save for a screen that is meant for one background.
func saveOn(t *testing.T, scheme shot.Scheme, name, screen string) {
	t.Helper()
	path := name + "-" + scheme.Name + ".png"
	if !*testkit.Update {
		path = filepath.Join(t.TempDir(), path)
	}
	resvg := exec.Command("resvg", "--zoom", "2", "--resources-dir", ".", "-", path)
	resvg.Stdin = bytes.NewReader(shot.SVG(screen, scheme))
	out, err := resvg.CombinedOutput()
	if err != nil || bytes.Contains(out, []byte("No fonts")) || bytes.Contains(out, []byte("No match")) {
		t.Fatalf("resvg: %v\n%s", err, out)
	}
}

// clientLab is a lab with glidepath installed, whose client is themed for a background.
func clientLab(t *testing.T, scheme shot.Scheme) *lab.Lab {
	t.Helper()
	l := lab.New(t)
	l.Write(".claude/settings.json", `{"theme": "`+scheme.Name+`", "prefersReducedMotion": true,
		"permissions": {"defaultMode": "default"}}`)
	l.Write("api/.git/HEAD", "ref: refs/heads/main\n")
	l.Glidepath("install")
	return l
}
