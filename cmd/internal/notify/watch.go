package notify

import (
	"slices"

	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/rise"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
	"github.com/glidepath/glidepath/usage/pace"
)

// An episode is a window of a limit that has been orange or red. It is kept
// until the reset, since nearly every limit eases in its last minutes.
type episode struct {
	usage.Reading
	// Told is the tightest zone announced since the limit was last green. A
	// limit that hovers about a line is therefore news once.
	Told pace.Zone `json:"told"`
}

// announced is the contents of alerts.json.
type announced struct {
	Open []episode `json:"open"`
	announcedWait
}

// Watch gives an alert if a limit has turned orange or red, or has reset after
// that, or if work has begun or ended waiting. installed says whether the user
// has turned desktop alerts on; alerts.command needs only its key.
func Watch(env host.Env, cfg config.Config, installed bool) error {
	out := newOutlets(env, cfg, installed)
	if out.desktop == nil && out.command == nil {
		return nil
	}
	store := usage.Open(env, cfg)
	return watch(store.Dir(), func() news {
		return news{snap: store.Snapshot(usage.Query{Passive: true}), wait: readWait(env, cfg, store)}
	}, out)
}

func watch(account state.Account, look func() news, out outlets) error {
	n, err := claim(account, look)
	if err != nil {
		return err
	}
	title, body := n.summary()
	return out.send(title, body, n.events())
}

// claim returns what is new, to one caller only. It looks while it holds the
// lock, so that an old snapshot cannot follow a newer one.
func claim(account state.Account, look func() news) (news, error) {
	unlock, err := state.Lock(account.Lock("alerts"), timeout)
	if err != nil {
		return news{}, err
	}
	defer unlock()
	before, _ := state.Read[announced](account.Alerts())
	n := look()
	after := announced{announcedWait: before.next(n.snap, n.wait)}
	after.Open, n.reset, n.turned = advance(before.Open, n.snap)
	n.waitChanged = after.announcedWait != before.announcedWait
	if n.waitChanged || !slices.Equal(after.Open, before.Open) {
		err = state.Write(account.Alerts(), after)
	}
	return n, err
}

// advance returns the episodes after a snapshot, the limits that have reset,
// and those that have turned tighter than was told.
func advance(before []episode, snap usage.Snapshot) (open []episode, reset []usage.Key, turned []usage.Limit) {
	for _, e := range before {
		l, known := snap.Limit(e.Key)
		// A limit that is reset early may keep its reset time.
		if known && l.Continues(e.Reading) && !rise.IsFall(e.Used, l.Used) {
			e.ResetsAt = l.ResetsAt // which can move
			open = append(open, e)
		} else if since := snap.Now.Sub(e.ResetsAt); (known || since >= 0) && since < e.Key.Length() {
			reset = append(reset, e.Key)
		}
	}
	for _, l := range snap.Limits {
		i := slices.IndexFunc(open, func(e episode) bool { return e.Key == l.Key })
		tight := l.Zone >= pace.Orange && !l.Stale
		switch {
		case tight && i < 0:
			open, turned = append(open, episode{l.Reading, l.Zone}), append(turned, l)
		case tight && l.Zone > open[i].Told:
			open[i], turned = episode{l.Reading, l.Zone}, append(turned, l)
		case i >= 0 && l.Zone == pace.Green:
			open[i].Told = pace.Green
		}
	}
	return open, reset, turned
}
