package claudecode

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/text"
)

// Login is who the client is logged in as. It holds no secret.
type Login struct {
	Account      string `json:"account,omitempty"`
	Organization string `json:"organization,omitempty"`
	Email        string `json:"email,omitempty"`
	Plan         Plan   `json:"plan,omitempty"`
	// Usage is the client's own copy of the usage endpoint's reply for this account.
	Usage   json.RawMessage `json:"usage,omitempty"`
	UsageAt time.Time       `json:"usage_at,omitzero"`
}

// LoginFile finds .claude.json. It can run to megabytes, so callers read it only
// when the returned information has changed.
func LoginFile(env host.Env) (string, fs.FileInfo, error) {
	legacy := filepath.Join(Dir(env), ".config.json")
	if info, err := os.Stat(legacy); err == nil {
		return legacy, info, nil
	}
	path := filepath.Join(cmp.Or(env.Getenv("CLAUDE_CONFIG_DIR"), env.Home()), ".claude.json")
	info, err := os.Stat(path)
	return path, info, err
}

// ReadLogin reads the file that LoginFile found, in memory that does not grow with it.
func ReadLogin(path string) (Login, error) {
	file, err := os.Open(path)
	if err != nil {
		return Login{}, err
	}
	defer file.Close()
	members, whole, err := readMembers(file, "oauthAccount", "cachedUsageUtilization")
	if err != nil {
		return Login{}, err
	}
	account, cached := members["oauthAccount"], members["cachedUsageUtilization"]
	// A file without an account is a logout only if it is not cut short.
	if !json.Valid([]byte(account.Raw)) && !whole {
		return Login{}, errors.New(path + " is not valid JSON")
	}
	login := Login{
		Account:      account.Get("accountUuid").Str,
		Organization: account.Get("organizationUuid").Str,
		Email:        text.Clean(account.Get("emailAddress").Str),
		Plan:         PlanOf(account.Get("organizationType").Str, account.Get("organizationRateLimitTier").Str),
	}
	body, at := []byte(cached.Get("utilization").Raw), epoch(cached.Get("fetchedAtMs"), time.Millisecond)
	if login.Account != "" && cached.Get("accountUuid").Str == login.Account && json.Valid(body) && !at.IsZero() {
		login.Usage, login.UsageAt = body, at
	}
	return login, nil
}

// Plan is a subscription's name as people say it, or "" if it is unknown.
type Plan string

// The plans.
const (
	Pro        Plan = "Pro"
	Max        Plan = "Max" // of an unknown tier
	Max5x      Plan = "Max 5x"
	Max20x     Plan = "Max 20x" // also sold as Ultra
	Team       Plan = "Team"
	Enterprise Plan = "Enterprise"
)

// PlanOf names a plan from the client's subscription type and rate limit tier.
func PlanOf(kind, tier string) Plan {
	kind, tier = strings.TrimPrefix(strings.ToLower(kind), "claude_"), strings.ToLower(tier)
	switch {
	case strings.HasSuffix(tier, "max_20x"), kind == "ultra":
		return Max20x
	case strings.HasSuffix(tier, "max_5x"):
		return Max5x
	}
	return map[string]Plan{"pro": Pro, "max": Max, "team": Team, "enterprise": Enterprise}[kind]
}

// ErrNoLogin means that neither the Keychain nor the credentials file holds a login.
var ErrNoLogin = errors.New("you are not logged in to a subscription in Claude Code")

// CredentialsPlan returns the plan that the credentials file names.
func CredentialsPlan(env host.Env) Plan {
	login := readJSON(CredentialsFile(env)).Get("claudeAiOauth")
	return PlanOf(login.Get("subscriptionType").Str, login.Get("rateLimitTier").Str)
}
