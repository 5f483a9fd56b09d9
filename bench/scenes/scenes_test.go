//go:build e2e

// Package scenes has the benchmarks that run in the real client. Each is a test that prints its figures.
//
//	go test -tags e2e -count=1 -timeout 1h -v ./bench/scenes -run TestThreeWays
package scenes

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/glidepath/glidepath/internal/testkit/lab"
	"github.com/glidepath/glidepath/internal/testkit/scenes"
)

func TestMain(m *testing.M) { os.Exit(lab.Main(m)) }

// TestThreeWays plays each scene in each way, and prints the outcomes as a table. It fails if glidepath's is not right.
func TestThreeWays(t *testing.T) {
	ways := []scenes.Way{scenes.Bare, scenes.Watchdog, scenes.Glidepath}
	rows := [][]string{{"Scene", "The bare client", "With `" + string(scenes.Watchdog) + "`", "With glidepath"}, {"---", "---", "---", "---"}}
	for _, group := range scenes.All() {
		rows = append(rows, []string{"**" + group.Name + "**", "", "", ""})
		for _, scene := range group.Scenes {
			row := []string{scene.Name, "", "", ""}
			rows = append(rows, row)
			t.Run(scene.TestName(), func(t *testing.T) {
				t.Parallel()
				for i, way := range ways {
					t.Run(string(way), func(t *testing.T) {
						t.Parallel()
						row[i+1] = scene.Run(t, way).String()
						t.Log(row[i+1])
					})
				}
			})
		}
	}
	t.Cleanup(func() {
		for _, row := range rows {
			fmt.Println("| " + strings.Join(row, " | ") + " |")
		}
	})
}
