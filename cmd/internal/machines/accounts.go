package machines

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/glidepath/glidepath/cmd/internal/ledger"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/text"
)

// secondSuffix ends the key of an account that a session uses through a token of its own.
const secondSuffix = "-second"

// A localAccount is one that this machine is logged in to or has used.
type localAccount struct {
	key, name, email, configDir string
	hasRequests                 bool
	// heir is the key of the login that has taken over an unnamed account's requests, or "".
	heir string
}

// longName tells the account from others of its name, as `status --all` does.
func (a localAccount) longName() string { return a.name + " (" + a.key[:4] + ")" }

// localAccounts returns this machine's accounts in order of key, and notes which are unnamed.
func (p *pass) localAccounts() ([]localAccount, error) {
	var used []string
	var logins map[string][]string
	err := p.progress.during(func() error {
		return p.ledger.Exchange(ledgerTimeout, func(x *ledger.Exchange) error {
			used, logins = x.Accounts()
			return nil
		})
	})
	dirs, heirs := map[string]string{}, map[string]string{} // by key
	for _, key := range slices.Concat(used, p.self.Accounts) {
		dirs[key] = ""
	}
	for _, dir := range slices.Sorted(maps.Keys(logins)) {
		unnamed := state.Hash(dir)
		for _, key := range logins[dir] {
			dirs[key] = dir
			if key != unnamed && len(logins[dir]) == 2 && slices.Contains(logins[dir], unnamed) && !slices.Contains(used, unnamed) {
				heirs[unnamed] = key
			}
		}
	}
	for _, store := range append(p.store.Others(), p.store) {
		if store.Account.ConfigDir != "" {
			dirs[store.Account.Key] = store.Account.ConfigDir
		}
	}
	var accounts []localAccount
	for _, key := range slices.Sorted(maps.Keys(dirs)) {
		if !isAccountKey(key) {
			continue
		}
		login, isSecond := strings.CutSuffix(key, secondSuffix)
		a := p.describe(login, dirs[login])
		if isSecond {
			a = localAccount{name: a.name + secondSuffix}
		}
		a.key, a.hasRequests, a.heir = key, slices.Contains(used, key), heirs[key]
		accounts = append(accounts, a)
		if dirs[key] != "" {
			p.self.Unnamed = append(p.self.Unnamed, state.Hash(dirs[key]))
		}
	}
	p.self.Unnamed, p.known = sortedSet(p.self.Unnamed), slices.Collect(maps.Keys(dirs))
	return accounts, err
}

// describe names an account. One that has had no reading is known only by its config folder.
func (p *pass) describe(key, dir string) localAccount {
	if known := p.store.For(key, "").Account; known.ConfigDir != "" {
		return localAccount{name: known.Name, email: known.Label, configDir: known.ConfigDir}
	}
	a := localAccount{name: key, configDir: dir}
	if dir != "" {
		a.name = text.Name(filepath.Base(dir))
		for _, known := range []string{filepath.Base(dir), p.env.Tilde(dir), dir} {
			a.name = cmp.Or(p.cfg.AccountNames[strings.ToLower(known)], a.name)
		}
	}
	return a
}

func sortedSet(keys []string) []string { return slices.Compact(slices.Sorted(slices.Values(keys))) }

// isUnnamed reports whether a key is one of this machine's that Claude Code does not name.
func (p *pass) isUnnamed(key string) bool {
	return slices.Contains(p.self.Unnamed, key) || strings.HasSuffix(key, secondSuffix)
}

// keyFrom returns the key by which a machine's account is known on every other.
// Writers apply it, and so do readers, since a file can also hold such a key as it is.
func (p *pass) keyFrom(machine, key string) string {
	if p.isUnnamed(key) {
		return ledger.LocalTo(machine, key)
	}
	return key
}

// readOwn reads a file of this machine, and gives its accounts the keys that they have here.
func (p *pass) readOwn(e entry) (File, error) {
	file, err := p.folder.read(e)
	p.progress.step(file.size())
	local := map[string]string{}
	for _, key := range slices.Concat(p.self.Unnamed, p.known) {
		local[p.keyFrom(p.self.ID, key)] = key
	}
	file.rekey(func(key string) string { return cmp.Or(local[key], key) })
	return file, err
}

func (f File) rekey(newKey func(string) string) {
	keys := map[string]string{}
	for i, a := range f.Accounts {
		keys[a.Key] = newKey(a.Key)
		f.Accounts[i].Key = keys[a.Key]
	}
	for i := range f.Requests {
		f.Requests[i].Account = keys[f.Requests[i].Account]
	}
}

// accountsIn returns the keys of the accounts that this machine's files hold.
func (p *pass) accountsIn(entries []entry) (keys []string) {
	for _, e := range entries {
		if p.isOwn(e.name) {
			file, _ := p.readOwn(e) // A damaged file shows nothing to anyone.
			for _, a := range file.Accounts {
				keys = append(keys, a.Key)
			}
		}
	}
	return sortedSet(keys)
}

// choose decides which accounts are shared, and returns that for the user.
func (p *pass) choose(accounts []localAccount) (sharing Sharing) {
	var keys []string
	for _, typed := range p.cfg.Sync.Accounts {
		found, trouble := p.find(accounts, typed)
		if keys = append(keys, found...); trouble != "" {
			sharing.Unmatched = append(sharing.Unmatched, fmt.Sprintf("sync.accounts has %q, which %s", text.Name(typed), trouble))
		}
	}
	if len(p.cfg.Sync.Accounts) == 0 {
		keys = p.defaultAccounts(accounts)
	}
	if keys = sortedSet(keys); !slices.Equal(keys, p.self.Accounts) {
		p.self.Accounts = keys
		p.self.sendAllAgain()
	}
	accounts = slices.DeleteFunc(slices.Clone(accounts), func(a localAccount) bool { return p.isUnnamed(a.key) && !p.hasFigures(a) })
	for _, a := range accounts {
		name := a.name
		if slices.ContainsFunc(accounts, func(other localAccount) bool { return other.name == a.name && other.key != a.key }) {
			name = a.longName()
		}
		switch {
		case !p.shares(a.key):
			sharing.Kept = append(sharing.Kept, name)
		case p.isUnnamed(a.key):
			sharing.Unnamed = append(sharing.Unnamed, name)
			fallthrough
		default:
			sharing.Shared = append(sharing.Shared, name)
		}
	}
	return sharing
}

func (p *pass) shares(key string) bool { return slices.Contains(p.self.Accounts, key) }

func (p *pass) hasFigures(a localAccount) bool {
	_, err := os.Stat(state.In(p.env).Account(a.key).History().Path)
	return a.hasRequests || err == nil
}

// defaultAccounts returns the accounts that are shared already, or at first the login.
func (p *pass) defaultAccounts(accounts []localAccount) []string {
	keys := slices.Clone(p.self.Accounts)
	for _, a := range accounts {
		isLogin := a.key == p.store.Account.Key && (!p.isUnnamed(a.key) || p.hasFigures(a))
		if len(p.self.Accounts) == 0 && isLogin {
			keys = append(keys, a.key)
		} else if a.heir != "" && p.shares(a.key) {
			keys = append(keys, a.heir)
		}
	}
	return keys
}

// find returns the accounts that an item of sync.accounts stands for, or why there
// is none. Two logins can have one config folder or one e-mail address, and a
// name must not begin to share the second of them.
func (p *pass) find(accounts []localAccount, typed string) (keys []string, trouble string) {
	typed = strings.TrimRight(typed, `/\`)
	var choices, dirs []string
	for _, a := range accounts {
		names := []string{a.key, a.name, a.longName(), a.email}
		if a.configDir != "" {
			names = append(names, filepath.Base(a.configDir), p.env.Tilde(a.configDir), a.configDir)
		}
		matches := func(name string) bool {
			return name != "" && strings.EqualFold(filepath.ToSlash(name), filepath.ToSlash(typed))
		}
		if a.heir == "" && slices.ContainsFunc(names, matches) {
			keys, choices, dirs = append(keys, a.key), append(choices, a.longName()), append(dirs, a.configDir)
		}
	}
	login := p.store.Account.Key
	switch {
	case len(keys) == 0:
		return nil, "is no account of this machine"
	case len(keys) == 1:
		return keys, ""
	case slices.ContainsFunc(keys, p.shares):
		return slices.DeleteFunc(keys, func(key string) bool { return !p.shares(key) }), ""
	case len(sortedSet(dirs)) == 1 && slices.Contains(keys, login):
		return []string{login}, "" // `status --all` gives the plain name to the login.
	}
	return nil, "could be " + strings.Join(choices, " or ")
}
