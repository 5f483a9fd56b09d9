package poll

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/keychain"
	"github.com/glidepath/glidepath/internal/text"
)

const (
	usageScope = "user:profile"
	lacksScope = "the login lacks the scope " + usageScope + ", as one from `claude setup-token` does"
)

// Login describes the credential that a poll uses. It holds no secret.
type Login struct {
	// Where is "Keychain", or the path of the credentials file.
	Where string
	// Plan, Scopes and ExpiresAt are zero where the credential does not give them.
	Plan      claudecode.Plan
	Scopes    []string
	ExpiresAt time.Time
}

// Expired reports whether the token has run out. Claude Code renews it when it next runs.
func (l Login) Expired(now time.Time) bool { return !l.ExpiresAt.IsZero() && !now.Before(l.ExpiresAt) }

// ReadsUsage reports whether the token's scopes leave it a chance at the endpoint.
func (l Login) ReadsUsage() bool { return len(l.Scopes) == 0 || slices.Contains(l.Scopes, usageScope) }

// Login looks for the login as Run does, and sends nothing. With polling off it
// does not look, and the error is ErrOff. Any error is safe to show and to paste.
func (p *Poller) Login() (Login, error) {
	if _, err := p.endpoint(); err != nil {
		return Login{}, err
	}
	// A state folder that cannot be used is no reason not to look.
	if unlock, err := p.lock(); err == nil {
		defer unlock()
	}
	found, err := p.credential()
	return found.Login, err
}

type credential struct {
	Login
	token string
}

// fingerprint tells one token from another, and cannot be turned back into one.
func (c credential) fingerprint() string {
	if c.token == "" {
		return ""
	}
	return digest(c.token)[:12]
}

func digest(s string) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:])
}

// credential returns the Keychain's login or else the file's. The client writes
// the file when the Keychain refuses it, so either can be the one left behind.
func (p *Poller) credential() (credential, error) {
	item, keychainErr := keychain.Login(p.env, keychainService(p.env), keychainAccount(p.env), p.timeout)
	inKeychain := parseCredential(item, "Keychain")
	if inKeychain.token != "" && !inKeychain.Expired(p.env.Now()) {
		return inKeychain, nil
	}
	path := claudecode.CredentialsFile(p.env)
	data, fileErr := os.ReadFile(path)
	switch inFile := parseCredential(data, path); {
	case inFile.token != "":
		return inFile, nil
	case inKeychain.token != "":
		return inKeychain, nil
	case errors.Is(fileErr, fs.ErrPermission):
		return credential{}, errors.New("no permission to read .credentials.json")
	}
	return credential{}, cmp.Or(keychainErr, claudecode.ErrNoLogin)
}

// parseCredential returns a credential without a token for a store that is cut
// short, emptied, or holds only the logins of MCP servers.
func parseCredential(data []byte, where string) credential {
	data = text.Decode(data)
	if !json.Valid(data) {
		return credential{}
	}
	oauth := gjson.GetBytes(data, "claudeAiOauth")
	found := credential{token: strings.TrimSpace(oauth.Get("accessToken").Str), Login: Login{
		Where: where,
		Plan:  claudecode.PlanOf(oauth.Get("subscriptionType").Str, oauth.Get("rateLimitTier").Str),
	}}
	for _, scope := range oauth.Get("scopes").Array() {
		found.Scopes = append(found.Scopes, strings.Fields(text.Clean(scope.Str))...)
	}
	if millis := oauth.Get("expiresAt").Int(); millis > 0 {
		found.ExpiresAt = time.UnixMilli(millis).UTC()
	}
	return found
}
