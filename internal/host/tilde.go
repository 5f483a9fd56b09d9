package host

import (
	"path/filepath"
	"strings"
)

// Tilde shortens a path under the home folder, for people to read.
func (e Env) Tilde(path string) string {
	if rest, err := filepath.Rel(e.Home(), path); err == nil && filepath.IsAbs(path) && filepath.IsLocal(rest) {
		return strings.TrimSuffix("~"+string(filepath.Separator)+rest, string(filepath.Separator)+".")
	}
	return path
}
