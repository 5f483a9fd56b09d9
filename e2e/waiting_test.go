//go:build e2e

package e2e

import (
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/testkit/scenes"
)

// soon is a reset that the work reaches its line before, even on a slow machine.
const soon = 25 * time.Second

// bench/scenes plays the same scenes without glidepath too.
func TestWorkOutlastsTheLimit(t *testing.T) {
	for _, scene := range scenes.All() {
		t.Run(scene.Name, func(t *testing.T) {
			t.Parallel()
			o := scenes.Run(t, scene, scenes.Glidepath, soon)
			t.Logf("%+v", o)
			if o.Done != o.Tasks || o.Repeated > 0 || o.Refused > 0 || o.Asked != o.Answered || o.Kept < 1 || o.Status != 0 {
				t.Errorf("%+v", o)
			}
		})
	}
}
