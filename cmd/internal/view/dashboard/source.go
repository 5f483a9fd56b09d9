package dashboard

import (
	"cmp"
	"slices"
	"sync"

	gatestore "github.com/glidepath/glidepath/cmd/internal/gate/store"
	"github.com/glidepath/glidepath/cmd/internal/ledger"
	"github.com/glidepath/glidepath/cmd/internal/refresh"
	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/demodata"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/internal/tuidata"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
)

// source is the user's own data or, until there is any, the demo's. Each of its
// loads has its own lock, so that none waits for another.
type source struct {
	env  host.Env
	demo func() *demodata.Source

	cfgMu    sync.Mutex
	cfg      config.Config
	cfgStamp stamp

	watch    watchList
	sessions sessionList
	titles   titleCache
	log      decisionLog
	history  historyCache
	updates  ledgerUpdates
	// spend is of all projects, and projectSpend of the one that is open.
	spend, projectSpend spendCache
}

// The dashboard finds these by a type assertion, so a slip would otherwise go unnoticed.
var (
	_ tuidata.Watcher       = (*source)(nil)
	_ tuidata.ProjectSource = (*source)(nil)
	_ tuidata.WorkSource    = (*source)(nil)
)

func newSource(env host.Env) *source {
	return &source{env: env, cfg: config.Default(), demo: sync.OnceValue(func() *demodata.Source { return demodata.New(env.Now(), text.Clock(config.Load(env).Clock)) })}
}

// open returns the settings, the stores of all accounts with the one that is
// logged in first, and the store of one. Any of them can change at any time.
func (s *source) open(account string) (config.Config, []*usage.Store, *usage.Store) {
	s.cfgMu.Lock()
	if now := stampOf(s.env.ConfigFile()); now != s.cfgStamp {
		s.cfg, s.cfgStamp = config.Load(s.env), now
	}
	cfg := s.cfg
	s.cfgMu.Unlock()
	stores := usage.Open(s.env, cfg).All()
	return cfg, stores, stores[max(slices.IndexFunc(stores, func(store *usage.Store) bool { return store.Account.Key == account }), 0)]
}

func (s *source) Live(account string) tuidata.Live {
	cfg, stores, store := s.open(account)
	s.watch.set(watched(s.env, stores, store), s.sessions.window.changes.Load())
	// A login in a Keychain shows only as the account that the client names, whose key is not the folder's.
	loggedIn := stores[0].Account.Key != state.Hash(stores[0].Account.ConfigDir) || stampOf(claudecode.CredentialsFile(s.env)) != stamp{}
	snap := store.Snapshot(usage.Query{Passive: !loggedIn})
	if !loggedIn && store == stores[0] {
		if len(stores) == 1 && len(snap.Limits) == 0 && snap.Credits == nil && stampOf(store.Dir().History().Path) == (stamp{}) {
			return s.demo().Live(account)
		}
		snap.Poll.State = cmp.Or(snap.Poll.State, quota.PollNoLogin)
	}

	live := tuidata.Live{Account: store.Account, Plan: planOf(store)}
	for _, other := range stores {
		live.Accounts = append(live.Accounts, other.Account)
		if len(stores) > 1 {
			live.Overview = append(live.Overview, tuidata.AccountSummary{
				Account: other.Account, Plan: planOf(other), Snapshot: other.Read(usage.Query{}),
			})
		}
	}
	for _, problem := range cfg.Problems {
		live.Problems = append(live.Problems, problem.String())
	}
	// The sessions in a config folder are those of whoever is logged in there.
	if dir := store.Account.ConfigDir; store == stores[0] || dir != "" && dir != stores[0].Account.ConfigDir {
		live.Sessions = s.sessions.load(s.env, store)
	}
	// Go by the neighbour's model, so that the zone is that of the status line beside the dashboard.
	if len(live.Sessions) > 0 && live.Sessions[0].Neighbor {
		snap = snap.For(live.Sessions[0].Model)
	}
	live.Snapshot = snap
	log := s.log.load(store)
	addGate(&live, gatestore.Load(s.env, cfg, store, snap), log.all())
	live.Work = s.work(live, cfg, store, log)
	return live
}

func planOf(store *usage.Store) string { return string((*quota.Store)(store).Plan()) }

func (s *source) History(live tuidata.Live) tuidata.History {
	if live.Demo {
		return s.demo().History(live)
	}
	_, _, store := s.open(live.Account.Key)
	return s.history.load(store, live.Snapshot.Now.Location())
}

func (s *source) Spend(live tuidata.Live) tuidata.Spend {
	if live.Demo {
		return s.demo().Spend(live)
	}
	cfg, stores, store := s.open(live.Account.Key)
	if store == stores[0] {
		s.updates.startIfDue(s.env, store, live.Snapshot.Now)
	}
	return s.spend.load(s.env, ledger.New(s.env, cfg, store), store.Account, live.Snapshot, "")
}

func (s *source) ProjectSpend(live tuidata.Live, project string) tuidata.Spend {
	if live.Demo {
		return s.demo().ProjectSpend(live, project)
	}
	cfg, _, store := s.open(live.Account.Key)
	return s.projectSpend.load(s.env, ledger.New(s.env, cfg, store), store.Account, live.Snapshot, project)
}

// Refresh polls here, and leaves the rest of the pass to another process.
func (s *source) Refresh(live tuidata.Live) (string, error) {
	if live.Demo {
		return s.demo().Refresh(live)
	}
	if live.Account != live.Accounts[0] {
		return "only the account that is logged in can be polled", nil
	}
	cfg, _, store := s.open("")
	said, err := refresh.Poll(s.env, cfg, store)
	state.LogFault(s.env, "refresh", s.env.Detach("refresh"))
	return said, err
}
