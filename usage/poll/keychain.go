package poll

import (
	"os/user"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/glidepath/glidepath/internal/host"
)

// keychainService names the item as the client does: by the folder exactly as
// the variable spells it. The plain name is never a fallback, since it is
// another account's.
func keychainService(env host.Env) string {
	const plain = "Claude Code-credentials"
	dir, set := env.LookupEnv("CLAUDE_SECURESTORAGE_CONFIG_DIR")
	if !set {
		dir = env.Getenv("CLAUDE_CONFIG_DIR")
	}
	if dir == "" {
		return plain
	}
	return plain + "-" + digest(norm.NFC.String(dir))[:8]
}

// keychainAccount tells the client's item from others of the same service.
func keychainAccount(env host.Env) string {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
	name := env.Getenv("USER")
	if name == "" {
		if current, err := user.Current(); err == nil {
			name = current.Username
		}
	}
	if name == "" || strings.Trim(name, allowed) != "" {
		return "claude-code-user"
	}
	return name
}
