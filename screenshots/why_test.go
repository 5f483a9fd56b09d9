//go:build e2e

package screenshots

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/testkit"
	"github.com/glidepath/glidepath/internal/testkit/lab"
	"github.com/glidepath/glidepath/internal/testkit/sim"
	"github.com/glidepath/glidepath/usage"
)

// TestWhy pictures the last days of a made-up month.
func TestWhy(t *testing.T) {
	now := time.Date(2026, 12, 19, 8, 0, 0, 0, time.UTC)
	world := sim.New(sim.Options{Seed: 3, Days: 26, End: now})
	l := lab.New(t)
	l.Columns, l.Rows = 80, 70
	l.Setenv("GLIDEPATH_NOW", now.Format(time.RFC3339))
	l.Config("[poll]\nenabled = false\n")
	for path, rows := range world.Transcripts(".claude", l.Home+"/src/") {
		l.Write(path, string(rows))
	}

	// The status line stores the week's last figure, and the made-up history replaces what it logged.
	var week usage.Reading
	for _, reading := range world.Readings {
		if reading.Key == usage.SevenDay {
			week = reading
		}
	}
	l.Try(testkit.Payload("s", 1, testkit.Figure{Key: string(week.Key), Used: week.Used, ResetsAt: week.ResetsAt}), "glidepath", "statusline")
	logs, _ := filepath.Glob(l.Path(".local/state/glidepath/accounts/*/history.jsonl"))
	if len(logs) != 1 {
		t.Fatalf("the histories are %q", logs)
	}
	history := state.Account(t.TempDir()).History()
	if err := state.Append(history, world.Readings...); err != nil {
		t.Fatal(err)
	}
	rows, err := os.ReadFile(history.Path)
	if err != nil {
		t.Fatal(err)
	}
	l.Write(logs[0], string(rows))

	// This is what the mod would report. The made-up transcripts call no MCP server.
	for project, parts := range map[string]string{
		"api": `{"kind": "mcp", "name": "jira", "tokens": 11200}, {"kind": "memory", "name": "` + l.Path("src/api/CLAUDE.md") + `", "tokens": 7400}`,
		"web": `{"kind": "mcp", "name": "jira", "tokens": 11200}`,
	} {
		const own = `{"kind": "fixed", "name": "Claude Code's own prompt and tools", "tokens": 19000}`
		l.Try(`{"cwd": "`+l.Path("src/"+project)+`", "parts": [`+own+", "+parts+"]}", "glidepath", "context")
	}

	terminal := l.Open("sh", "-c", `printf '\033[2m$\033[m glidepath why\n'; glidepath why; cat`)
	terminal.Await("To look closer")
	save(t, "why", terminal.Colored())
}
