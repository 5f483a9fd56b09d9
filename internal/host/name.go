package host

import (
	"cmp"
	"strings"

	"github.com/glidepath/glidepath/internal/text"
)

// MachineName returns this machine's name in reports: the one that the user chose
// with sync.machine, or else the host's name without its domain.
func MachineName(env Env, chosen string) string {
	hostname, _, _ := strings.Cut(env.Hostname(), ".")
	return cmp.Or(text.Name(chosen), text.Name(hostname), "unnamed")
}
