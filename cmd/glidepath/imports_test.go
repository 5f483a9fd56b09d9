package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

// floors is the table in docs/architecture.md, top floor first. A folder's
// packages are on its floor, and may import each other.
func floors() []string {
	return []string{
		"cmd/glidepath", "cmd/glidepath-hook",
		"cmd/internal/hook/dispatch", "cmd/internal/gate/hook", "cmd/internal/gate/mod", "cmd/internal/hook", "cmd/internal/view", "cmd/internal/setup", "cmd/internal/gate/job",
		"cmd/internal/refresh", "cmd/internal/notify", "cmd/internal/machines", "cmd/internal/gate", "cmd/internal/gate/store",
		"cmd/internal/gate/policy", "cmd/internal/ledger", "cmd/internal/profile", "cmd/internal/inventory", "cmd/internal/terminal", "cmd/internal/journalfile", "plugin",
		"tui", "internal/demodata", "internal/tuidata", "statusline", "internal/wording", "usage", "internal/quota", "usage/config",
		"internal/draw", "usage/theme", "internal/calendar", "usage/pace", "transcript", "internal",
	}
}

// floorOf returns the floor of a folder, or else that of the nearest one above it.
func floorOf(dir string) int {
	if floor := slices.Index(floors(), dir); floor >= 0 || dir == "." {
		return floor
	}
	return floorOf(path.Dir(dir))
}

func TestImportsPointDown(t *testing.T) {
	const module = "github.com/glidepath/glidepath/"
	tree, checked := os.DirFS("../.."), 0
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && slices.Contains([]string{".git", "bench", "e2e", "screenshots", "internal/testkit"}, name) {
			return fs.SkipDir
		}
		if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return err
		}
		source, err := fs.ReadFile(tree, name)
		if err != nil {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.ImportsOnly)
		if err != nil {
			return err
		}
		own := floorOf(path.Dir(name))
		if own < 0 {
			t.Errorf("%s is on no floor", name)
		}
		for _, spec := range file.Imports {
			if imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module); ours {
				checked++
				if floorOf(imported) < own {
					t.Errorf("%s imports %s, which is above it", name, imported)
				}
			}
		}
		return nil
	})
	if err != nil || checked == 0 {
		t.Fatalf("checked %d imports: %v", checked, err)
	}
}
