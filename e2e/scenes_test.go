//go:build e2e

package e2e

import (
	"testing"

	"github.com/glidepath/glidepath/internal/testkit/scenes"
)

// bench/scenes plays the same scenes without glidepath too.
func TestScenes(t *testing.T) {
	t.Parallel()
	for _, group := range scenes.All() {
		for _, scene := range group.Scenes {
			t.Run(scene.TestName(), func(t *testing.T) {
				t.Parallel()
				scene.Run(t, scenes.Glidepath)
			})
		}
	}
}
