//go:build e2e

// Package scenes plays each scene in the real client in three ways, and prints
// the table in docs/waiting.md. It fails if glidepath leaves work unfinished.
//
//	go test -tags e2e -count=1 -timeout 1h -v ./bench/scenes -run TestThreeWays
package scenes

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/testkit/lab"
	"github.com/glidepath/glidepath/internal/testkit/scenes"
)

func TestMain(m *testing.M) { os.Exit(lab.Main(m)) }

func TestThreeWays(t *testing.T) {
	ways := []scenes.Way{scenes.Bare, scenes.Watchdog, scenes.Glidepath}
	table := []string{fmt.Sprintf("| Scene | %s | %s | %s |", ways[0], ways[1], ways[2]), "|---|---|---|---|"}
	for _, scene := range scenes.All() {
		cells := make([]string, len(ways))
		t.Run(scene.Name, func(t *testing.T) {
			for i, way := range ways {
				t.Run(string(way), func(t *testing.T) {
					t.Parallel()
					o := scenes.Run(t, scene, way, time.Minute)
					cells[i] = describe(o)
					if way == scenes.Glidepath && (o.Done != o.Tasks || o.Asked != o.Answered) {
						t.Errorf("glidepath did not finish: %+v", o)
					}
				})
			}
		})
		table = append(table, "| "+scene.Name+" | "+strings.Join(cells, " | ")+" |")
	}
	fmt.Println(strings.Join(table, "\n"))
}

func describe(o scenes.Outcome) string {
	parts := []string{fmt.Sprintf("%d of %d done", o.Done, o.Tasks), fmt.Sprintf("%g kept", o.Kept)}
	if o.Asked {
		parts = append(parts, map[bool]string{true: "answered", false: "not answered"}[o.Answered])
	}
	if o.Repeated > 0 {
		parts = append(parts, fmt.Sprintf("%d repeated", o.Repeated))
	}
	if o.Status != 0 {
		parts = append(parts, fmt.Sprintf("exit %d", o.Status))
	}
	return strings.Join(parts, ", ")
}
