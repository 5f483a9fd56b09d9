//go:build e2e

package scenes

import (
	"flag"
	"os/exec"
	"testing"

	"github.com/glidepath/glidepath/internal/testkit/scenes"
)

var from = flag.String("from", "db902bf", "the `commit` that TestUpgrade starts from")

// TestUpgrade upgrades the last release under a session whose agents wait. It is no test in e2e, since
// it needs the git history, and that release's modules in Go's cache.
func TestUpgrade(t *testing.T) {
	checkout := t.TempDir()
	if out, err := exec.Command("sh", "-c", `git -C ../.. archive "$0" | tar -x -C "$1"`, *from, checkout).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	t.Log(scenes.Upgrade(checkout).Run(t, scenes.Glidepath))
}
