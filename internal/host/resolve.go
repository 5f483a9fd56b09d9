package host

import (
	"path/filepath"
	"strings"
)

// Resolve returns the file that a path in the config names. No shell has seen
// it, so "~" still stands for the home folder. A relative path starts at base.
func (e Env) Resolve(path, base string) string {
	if first, rest, _ := strings.Cut(filepath.ToSlash(path), "/"); first == "~" {
		return filepath.Join(e.Home(), rest)
	} else if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}
