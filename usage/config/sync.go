package config

import (
	"cmp"
	"strings"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/text"
)

// Sync is the [sync] table. With an empty Dir, nothing is shared.
type Sync struct {
	Dir, Machine string
	// Accounts are those to share, each by its name, e-mail address, config folder or key.
	Accounts []string
}

// MachineName returns this machine's name in reports: sync.machine, or else the
// host's name without its domain.
func (c Config) MachineName(env host.Env) string {
	hostname, _, _ := strings.Cut(env.Hostname(), ".")
	return cmp.Or(text.Name(c.Sync.Machine), text.Name(hostname), "unnamed")
}
