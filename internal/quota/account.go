package quota

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage/config"
)

// Account is one quota: an account in one organisation or, where the client
// names none, a config folder.
type Account struct {
	// Key names the account's folder in the state folder.
	Key string `json:"key"`
	// Name is the one that the config gives the account, or else its config folder's.
	Name string `json:"name,omitempty"`
	// Organization is the client's id for it, or "".
	Organization string `json:"organization,omitempty"`
	// Label is the login's e-mail address, or else ConfigDir. It is personal.
	Label string `json:"label"`
	// ConfigDir is the client's config folder that the account was last seen in.
	ConfigDir string `json:"config_dir"`
}

// A knownLogin spares reading .claude.json again until that changes.
type knownLogin struct {
	claudecode.Login
	Size     int64 `json:"size"`
	Modified int64 `json:"modified"`
	// Switched dates the usage that the client had cached when the organisation
	// changed. That cache names only the account, which organisations share.
	Switched time.Time `json:"switched,omitzero"`
}

// Open returns the store of the account that the client is logged in to. It
// writes nothing. A zero cfg acts as the default one.
func Open(env host.Env, cfg config.Config) *Store {
	login, remember := currentLogin(env)
	dir := claudecode.Dir(env)
	if absolute, err := filepath.Abs(dir); err == nil {
		dir = absolute
	}
	identity := dir
	if login.Account != "" {
		identity = login.Account + "/" + login.Organization
	}
	s := &Store{env: env, cfg: cfg.OrDefault(), login: &login, rememberLogin: sync.OnceFunc(remember), Account: Account{
		Key: state.Hash(identity), Organization: login.Organization, Label: cmp.Or(login.Email, dir), ConfigDir: dir,
	}}
	s.setName()
	return s
}

func (s *Store) setName() {
	a := &s.Account
	if a.ConfigDir == "" { // it is known only from another machine, which named it
		return
	}
	a.Name = text.Name(filepath.Base(a.ConfigDir))
	for _, known := range []string{filepath.Base(a.ConfigDir), s.env.Tilde(a.ConfigDir), a.ConfigDir, a.Label} {
		a.Name = cmp.Or(s.cfg.AccountNames[strings.ToLower(known)], a.Name)
	}
}

func (s *Store) hasLogin() bool { return s.login != nil && s.login.Account != "" }

// For returns the store of any account by its key, also one that only another
// machine has seen. name is its name unless this machine knows the account.
func (s *Store) For(key, name string) *Store {
	if key == s.Account.Key {
		return s
	}
	other := &Store{env: s.env, cfg: s.cfg, rememberLogin: func() {}, Account: Account{Key: state.Name(key)}}
	if known := other.read().Account; known.Key == other.Account.Key {
		other.Account = known
	}
	if a := &other.Account; a.ConfigDir == "" {
		a.Name = cmp.Or(text.Name(name), a.Name, a.Key)
		a.Label = a.Name
	}
	other.setName()
	return other
}

// Others returns the stores of the other accounts that have readings. They are
// never polled, since the login at hand is not theirs. Where two have one name, as two
// logins in one config folder do, the later one's gains the start of its key.
func (s *Store) Others() []*Store {
	var others []*Store
	taken := map[string]bool{s.Account.Name: true}
	entries, _ := os.ReadDir(state.In(s.env).Accounts())
	for _, entry := range entries {
		if entry.Name() == s.Account.Key {
			continue // before any read, since the status line of a user with one account comes here
		}
		other := s.For(entry.Name(), "")
		saved := other.read()
		// An account from another machine counts even if all of its readings are old.
		empty := len(saved.Limits) == 0 && !saved.Credits.shown() && saved.Account.ConfigDir != ""
		if saved.Account.Key != entry.Name() || empty {
			continue
		}
		if a := &other.Account; taken[a.Name] {
			a.Name += " (" + a.Key[:4] + ")"
		}
		taken[other.Account.Name], others = true, append(others, other)
	}
	return others
}

// Plan returns the account's plan, or "" if nothing names it.
func (s *Store) Plan() claudecode.Plan {
	if s.login != nil && s.login.Plan != "" {
		return s.login.Plan
	}
	// Keychain logins have no credentials file, so use the plan from the last poll.
	if polled := s.read().Poll.Plan; polled != "" || s.login == nil {
		return polled
	}
	return claudecode.CredentialsPlan(s.env)
}

// currentLogin returns who the client is logged in as, and a function that
// stores that for the next process.
func currentLogin(env host.Env) (_ claudecode.Login, remember func()) {
	remember = func() {}
	path, info, err := claudecode.LoginFile(env)
	if err != nil {
		return claudecode.Login{}, remember
	}
	cache := state.In(env).Login(path)
	known, _ := state.Read[knownLogin](cache)
	if known.Size != info.Size() || known.Modified != info.ModTime().UnixNano() {
		// A file that cannot be read is most likely still the same account's.
		if login, err := claudecode.ReadLogin(path); err == nil {
			if known.Account == login.Account && known.Organization != login.Organization {
				known.Switched = known.UsageAt
			}
			known.Login = login
		}
		known.Size, known.Modified = info.Size(), info.ModTime().UnixNano()
		fresh := known
		remember = func() { _ = state.Write(cache, fresh) } // without it, the next call only takes longer
	}
	if known.UsageAt.Equal(known.Switched) {
		known.Usage = nil
	}
	return known.Login, remember
}
