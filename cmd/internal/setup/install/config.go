package install

import (
	"errors"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/usage/config"
)

// SetConfig changes one key of config.toml. The file keeps its mode and its
// encoding, and a link to it stays a link.
func SetConfig(env host.Env, key, value string) error {
	f, err := readFile(env.ConfigFile())
	if err != nil {
		return err
	}
	edited, err := config.Set(f.text, key, value)
	if err != nil || edited == f.text {
		return err
	}
	return host.Hint(errors.Unwrap(f.write(edited)), "make the file and its folder writable") // in place of install's own hint
}
