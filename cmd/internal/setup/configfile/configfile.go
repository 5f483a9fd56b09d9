// Package configfile changes one key of config.toml, for `config set`.
// config.Set changes the text; this package locks, reads and replaces the file.
package configfile

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/glidepath/glidepath/cmd/internal/setup/userfile"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/state"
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
	edited, err := config.Set(f.Text, key, value)
	if err != nil || edited == f.Text {
		return err
	}
	return host.Hint(f.Write(edited), "make the file and its folder writable")
}
