// Package claudecode knows Claude Code: where it keeps its files, what it hands a
// status line and a hook, and what it takes back. It only reads.
//
// Every field of a payload is optional, and one of the wrong type counts as missing.
package claudecode

import (
	"path/filepath"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/text"
)

// Dir returns the client's config folder.
func Dir(env host.Env) string {
	if dir := env.Getenv("CLAUDE_CONFIG_DIR"); dir != "" {
		return filepath.Clean(dir)
	}
	return filepath.Join(env.Home(), ".claude")
}

// CredentialsFile returns where the client keeps its login, outside a Keychain.
func CredentialsFile(env host.Env) string {
	dir, moved := env.LookupEnv("CLAUDE_SECURESTORAGE_CONFIG_DIR")
	switch {
	case !moved:
		dir = Dir(env)
	case dir == "":
		dir = filepath.Join(env.Home(), ".claude")
	}
	return filepath.Join(dir, ".credentials.json")
}

// SettingsFiles returns the user's and a project's settings files, the one
// that overrides the others first. Without a project it is the user's alone.
func SettingsFiles(env host.Env, project string) []string {
	user := filepath.Join(Dir(env), "settings.json")
	if project == "" {
		return []string{user}
	}
	dir := filepath.Join(project, ".claude")
	return []string{filepath.Join(dir, "settings.local.json"), filepath.Join(dir, "settings.json"), user}
}

// Variables returns a Getenv for the environment as the client has it: the env
// block of the user's settings, over the process's own. A project's are not read.
func Variables(env host.Env) func(name string) string {
	block := readJSON(SettingsFiles(env, "")[0]).Get("env")
	return func(name string) string {
		if value := block.Get(name); value.Type == gjson.String {
			return value.Str
		}
		return env.Getenv(name)
	}
}

// StatusWidth returns the cells that the client gives a status line's row, or 0
// if it did not say. It cuts what is longer.
func StatusWidth(env host.Env, project string) int {
	const margin = 4
	columns := env.Columns()
	if columns == 0 {
		return 0
	}
	padding := 0
	for _, path := range SettingsFiles(env, project) {
		if set := readJSON(path).Get("statusLine.padding"); set.Type == gjson.Number {
			padding = int(min(max(set.Num, 0), float64(columns)))
			break
		}
	}
	return max(columns-margin-2*padding, 1)
}

// Attended reports whether somebody is there to answer a question.
func Attended(env host.Env) bool { return env.Getenv("CLAUDE_CODE_SESSION_ATTENDED") != "0" }

// readJSON returns a file's contents unchecked, and nothing if it cannot be read.
func readJSON(path string) gjson.Result {
	data, _ := host.ReadFile(path, 16<<20)
	return gjson.ParseBytes(text.Decode(data))
}

// Number returns a JSON number, or nil for anything else.
func Number(value gjson.Result) *float64 {
	if value.Type != gjson.Number || value.Num > 1e18 || value.Num < -1e18 {
		return nil
	}
	return &value.Num
}
