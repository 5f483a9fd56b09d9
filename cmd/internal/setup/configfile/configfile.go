// Package configfile changes one key of config.toml, for `config set` and `install`.
//
// It knows no keys of its own: a value is right if package config finds no new
// problem in the file with it.
package configfile

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/glidepath/glidepath/cmd/internal/setup/userfile"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/internal/tomltext"
	"github.com/glidepath/glidepath/usage/config"
)

// Set changes a key in the user's file. Any number of processes can do so at once.
func Set(env host.Env, key, value string) error {
	// A state folder that cannot be written has no lock, and must not keep the config from being changed.
	unlock, lockErr := userfile.Lock(env)
	if errors.Is(lockErr, state.ErrBusy) {
		return host.Hint(lockErr, "wait for the other `glidepath install` or `config set` to end; nothing was changed")
	} else if lockErr == nil {
		defer unlock()
	}
	f, err := userfile.Read(env.ConfigFile())
	if err != nil {
		return err
	}
	if lockErr == nil {
		userfile.RemoveUnfinished(filepath.Dir(f.Target))
	}
	// The comma in the name of a folder that exists makes no list.
	if _, err := os.Stat(env.Resolve(value, ".")); err == nil && strings.Contains(value, ",") {
		value = tomltext.Literal(value)
	}
	edited, err := Edit(f.Text, key, value)
	if err != nil || edited == f.Text {
		return err
	}
	return host.Hint(f.Write(edited), "make the file and its folder writable")
}

// Edit returns a config file's text with one key set, and every other byte as it
// was. The value is written as in TOML or as on a command line, where text needs
// no quotes and commas make a list. It is an error if the file does not parse,
// or if the key or the value would be one of its problems.
func Edit(file, key, typed string) (string, error) {
	before := config.Parse([]byte(file))
	if ignored(before) {
		return "", host.Hint(errors.New(before.Problems[0].String()), "mend that line and try again; nothing was changed")
	}
	key = strings.ToLower(strings.ReplaceAll(strings.TrimSpace(key), `"`, ""))
	path := pathOf(key)
	var refusal error
	for _, value := range meanings(key, typed) {
		after := config.Parse([]byte(edit(file, path, value)))
		i := slices.IndexFunc(after.Problems, func(p config.Problem) bool {
			return strings.HasPrefix(p.Message, text.Clean(key)+" is ") || p.Message == "unknown key "+text.Clean(key) ||
				!slices.ContainsFunc(before.Problems, func(old config.Problem) bool { return old.Message == p.Message })
		})
		if i < 0 {
			// The file gets the value as `config` prints it, but a segment keeps the name that the user knows.
			if key != "statusline.segments" {
				value = cmp.Or(find(after.TOML(), path), value)
			}
			return edit(file, path, value), nil
		}
		problem := after.Problems[i]
		want := strings.LastIndex(problem.Message, ", want ")
		if want < 0 || !strings.HasPrefix(problem.Message, text.Clean(key)+" is ") { // No other meaning would do better.
			return "", host.Hint(host.Usagef("%s", problem.Message), problem.Hint)
		}
		refusal = host.Usagef("%s cannot be %q%s", text.Clean(key), typed, problem.Message[want:])
	}
	return "", refusal
}

// pathOf splits a key into its tables and its own name. A model's id and an
// account's folder or address may have dots in them.
func pathOf(key string) []string {
	path := strings.Split(key, ".")
	switch last := len(path) - 1; {
	case path[0] == "accounts" && last >= 1:
		return []string{"accounts", strings.Join(path[1:], ".")}
	case path[0] == "prices" && last >= 2:
		return []string{"prices", strings.Join(path[1:last], "."), path[last]}
	}
	return path
}

// ignored reports whether nothing of a file could be read. Its one problem then says so in its hint.
func ignored(cfg config.Config) bool {
	return len(cfg.Problems) == 1 && cfg.Problems[0].Hint == tomltext.IgnoredHint
}
