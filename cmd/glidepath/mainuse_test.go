package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/internal/shell"
)

// TestMainUseWithBuiltPrograms runs testdata/mainuse with the two programs in the
// folder that GLIDEPATH_PROGRAMS names. It is for the systems on which the tests
// in the real client cannot run. The script finds the programs in $TOOLS.
func TestMainUseWithBuiltPrograms(t *testing.T) {
	programs := os.Getenv("GLIDEPATH_PROGRAMS")
	if programs == "" {
		t.Skip("GLIDEPATH_PROGRAMS names no folder with built programs")
	}
	params := scriptParams(t)
	setUp := params.Setup
	params.Dir, params.Cmds["wired"] = "testdata/mainuse", cmdWired
	params.Setup = func(env *testscript.Env) error {
		tools := filepath.Join(env.WorkDir, "My Tools")
		env.Setenv("TOOLS", tools)
		if err := os.CopyFS(tools, os.DirFS(programs)); err != nil {
			return err
		}
		return setUp(env)
	}
	testscript.Run(t, params)
}

// wired PATH is exec, for the command at a gjson path in the user's settings.
func cmdWired(ts *testscript.TestScript, _ bool, args []string) {
	words := shell.Split(gjson.Get(ts.ReadFile(ts.Getenv("SETTINGS")), args[0]).Str)
	if len(words) == 0 {
		ts.Fatalf("the settings have no command at %s", args[0])
	}
	ts.Check(ts.Exec(words[0], words[1:]...))
}
