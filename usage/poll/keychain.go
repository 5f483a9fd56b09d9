package poll

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"os/exec"
	"os/user"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/glidepath/glidepath/internal/host"
)

// Exit statuses of macOS's security program.
const (
	keychainLocked   = 36
	keychainNotFound = 44
)

var errKeychainSilent = errors.New("the Keychain did not answer; it may be locked, or asking for permission")

// keychainItem returns the client's item in the Keychain, or nothing if there
// is no such item or no Keychain.
//
// It asks through the security program as the client does, since any other
// reader makes macOS prompt after each renewal of the token. That program can
// hang, and Go's keyring libraries have no way to end it.
func (p *Poller) keychainItem() ([]byte, error) {
	if p.env.Security == "" {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), p.timeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, p.env.Security, "find-generic-password", "-s", keychainService(p.env), "-a", keychainAccount(p.env), "-w")
	cmd.Env, cmd.WaitDelay = p.env.Environ(), time.Second
	item, err := cmd.Output()
	switch status := cmd.ProcessState.ExitCode(); {
	case status == keychainNotFound:
		return nil, nil
	case status == keychainLocked:
		return nil, errors.New("the Keychain is locked")
	case err != nil && ctx.Err() != nil:
		return nil, errKeychainSilent
	case err != nil:
		return nil, errors.New("the Keychain could not be read")
	}
	// A value with any byte outside printable ASCII comes as bare hex.
	if decoded, err := hex.AppendDecode(nil, bytes.TrimSpace(item)); err == nil {
		return decoded, nil
	}
	return item, nil
}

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
