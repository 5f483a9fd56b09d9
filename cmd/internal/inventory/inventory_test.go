package inventory

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/internal/testkit"
)

func record(t *testing.T, m *testkit.Machine, dir string, parts ...Part) {
	t.Helper()
	report, err := json.Marshal(map[string]any{"cwd": dir, "parts": parts})
	if err == nil {
		err = Record(m.Env(), gjson.ParseBytes(report))
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestAReportReplacesTheLastAndDatesWhatIsNew(t *testing.T) {
	m := testkit.NewMachine(t)
	record(t, m, "api", Part{Kind: Server, Name: "old", Tokens: 5}, Part{Kind: Skill, Name: "kept", Tokens: 5})
	added := m.Now.UTC()
	for range 2 {
		record(t, m, "api", Part{Kind: Skill, Name: "kept", Tokens: 7}, Part{Kind: Server, Name: "new", Tokens: 4}, Part{Kind: Server, Name: "new", Tokens: 4})
		m.Now = m.Now.Add(time.Hour)
	}
	if got := Of(m.Env(), "api"); len(got) != 2 || got[0].Tokens != 8 || !got[0].Since.Equal(added) || got[1] != (Part{Kind: Skill, Name: "kept", Tokens: 7}) {
		t.Errorf("got %+v", got)
	}
	m.Vars["CLAUDE_CONFIG_DIR"] = filepath.Join(m.Home, "work")
	if got := Of(m.Env(), "api"); got != nil {
		t.Errorf("another config folder has %+v", got)
	}
}

func TestAWorktreeReportsForItsCheckout(t *testing.T) {
	m := testkit.NewMachine(t)
	checkout, user := filepath.Join(m.Home, "api"), filepath.Join(m.Home, ".claude", "CLAUDE.md")
	worktree := filepath.Join(checkout, ".claude", "worktrees", "fix")
	record(t, m, worktree, Part{Kind: Memory, Name: filepath.Join(worktree, "CLAUDE.md"), Tokens: 9}, Part{Kind: Memory, Name: user, Tokens: 8})
	want := []Part{{Kind: Memory, Name: filepath.Join(checkout, "CLAUDE.md"), Tokens: 9}, {Kind: Memory, Name: user, Tokens: 8}}
	if got := Of(m.Env(), checkout); !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestOnlyTheLargestPartsAreKept(t *testing.T) {
	m := testkit.NewMachine(t)
	var parts []Part
	for i := range 2 * mostParts {
		parts = append(parts, Part{Kind: Skill, Name: fmt.Sprint(i), Tokens: int64(i + 1)})
	}
	record(t, m, "api", parts...)
	if got := Of(m.Env(), "api"); len(got) != mostParts || got[mostParts-1].Tokens != mostParts+1 {
		t.Errorf("got %d parts", len(got))
	}
}
