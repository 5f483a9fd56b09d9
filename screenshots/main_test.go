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
	if err := os.WriteFile(destination(t, name+"-"+scheme.Name+".png"), render(t, scheme, screen, "2"), 0o644); err != nil {
		t.Fatal(err)
	}
}

// destination returns where a picture goes. Without -update it is thrown away.
func destination(t *testing.T, file string) string {
	t.Helper()
	if *testkit.Update {
		return file
	}
	return filepath.Join(t.TempDir(), file)
}

// render returns a screen as a PNG file.
func render(t *testing.T, scheme shot.Scheme, screen, zoom string) []byte {
	t.Helper()
	var warnings bytes.Buffer
	resvg := exec.Command("resvg", "--zoom", zoom, "--resources-dir", ".", "-", "-c")
	resvg.Stdin, resvg.Stderr = bytes.NewReader(shot.SVG(screen, scheme)), &warnings
	out, err := resvg.Output()
	if err != nil || bytes.Contains(warnings.Bytes(), []byte("No fonts")) || bytes.Contains(warnings.Bytes(), []byte("No match")) {
		t.Fatalf("resvg: %v\n%s", err, &warnings)
	}
	return out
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
