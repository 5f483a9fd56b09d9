package redraw

import (
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/session"
	"github.com/glidepath/glidepath/statusline"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/pace"
)

// addAccounts names the session's account if the user has another, and for a
// session in red the other account that has the most room.
func addAccounts(view *statusline.View, env host.Env, store *usage.Store, sessionID string) {
	snap, alternative := view.Snapshot, &view.Alternative
	for _, other := range store.All()[1:] {
		theirs, inUse := figuresOf(other, store.Account)
		if !inUse {
			continue
		}
		view.Account = store.Account.Name
		if snap.Zone() != pace.Red {
			break
		}
		// With no binding limit, the account's only window has reset.
		binding, _ := theirs.For(snap.Model).Binding()
		if binding.Zone <= pace.Yellow && (alternative.Name == "" || alternative.Limit.Tighter(binding)) {
			alternative.Name, alternative.Limit = other.Account.Name, binding
		}
	}
	if view.Account == "" {
		return
	}
	// A session on a token of its own is not on the account that the folder is logged in to.
	if record, _ := session.Read(env, sessionID); record.OwnToken || record.Account != "" && record.Account != store.Account.Key {
		view.Account = ""
	}
}

// figuresOf returns another account's figures, if it has been used on this
// machine lately. One that only sync has brought here can be a colleague's.
func figuresOf(other *usage.Store, own quota.Account) (snap usage.Snapshot, inUse bool) {
	a := other.Account
	beforeLogin := a.ConfigDir == own.ConfigDir && a.Organization == "" // our own folder, before it named its login
	if a.ConfigDir == "" || beforeLogin {
		return snap, false
	}
	snap = other.Read(usage.Query{})
	return snap, len(snap.Limits)+len(snap.NotStarted) > 0
}
