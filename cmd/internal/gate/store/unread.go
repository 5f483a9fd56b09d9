package store

import (
	"cmp"
	"slices"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	"github.com/glidepath/glidepath/cmd/internal/profile"
	"github.com/glidepath/glidepath/internal/rise"
	"github.com/glidepath/glidepath/internal/state"
	"github.com/glidepath/glidepath/usage"
)

// Without the mod, `claude -p` reports no figures, and polls are minutes apart. So
// such requests are counted, and each is taken to have cost what earlier ones did.
// The count is the account's, so that the next job knows of the last one's requests.

// unreadLife is how long a request counts as unread. By then the reading before it is stale.
const unreadLife = time.Hour

// unread is the contents of unread.json.
type unread struct {
	// Requests has the time of each, in Unix milliseconds.
	Requests []int64                    `json:"requests,omitempty"`
	Measured map[usage.Key]measuredCost `json:"measured,omitempty"`
}

// measuredCost is how far a limit has risen over the counted requests that readings have since shown.
type measuredCost struct {
	Last     rise.Counter `json:"last"`
	Points   float64      `json:"points,omitempty"`
	Requests float64      `json:"requests,omitempty"`
}

func readUnread(account *usage.Store, snap usage.Snapshot) unread {
	u, _ := state.Read[unread](account.Dir().Unread())
	measured := map[usage.Key]measuredCost{}
	for _, l := range snap.Limits {
		m := u.Measured[l.Key]
		if requests := u.since(m.Last.At) - u.since(l.At); l.At.After(m.Last.At) {
			recent := l.At.Sub(m.Last.At) < unreadLife
			if change := m.Last.Add(l.Key.Length(), l.Used, l.ResetsAt, l.At); recent && requests > 0 && change.Kind == rise.Same {
				// Halve the totals at each reading, so that recent ones weigh more.
				m.Points, m.Requests = m.Points/2+change.Points, m.Requests/2+requests
			}
		}
		measured[l.Key] = m
	}
	u.Measured = measured
	u.Requests = slices.DeleteFunc(u.Requests, func(at int64) bool { return snap.Now.Sub(time.UnixMilli(at)).Abs() > unreadLife })
	return u
}

// since counts the requests that a reading taken at a time does not show.
func (u unread) since(at time.Time) (requests float64) {
	for _, request := range u.Requests {
		if request >= at.UnixMilli() {
			requests++
		}
	}
	return requests
}

// cost returns the points that one request is taken to cost. Until the ledger has
// learned a rate, it errs high: readings move in whole points, so one may be unseen.
func (u unread) cost(p profile.Profile, byMod policy.Cost, key usage.Key, model string) float64 {
	m := u.Measured[key]
	m.Points, m.Requests = m.Points+byMod.Rise, m.Requests+byMod.Requests
	expected, learned := p.Request(key, model)
	if !learned {
		expected = (m.Points + 1) / (m.Requests + 1)
	}
	return max(expected, m.Points/max(m.Requests, 1))
}

// addUnread counts requests that are made now, without the mod.
func addUnread(account *usage.Store, snap usage.Snapshot, requests int) error {
	if requests <= 0 {
		return nil
	}
	unlock, lockErr := state.Lock(account.Dir().Lock("unread"), lockTimeout)
	if lockErr == nil {
		defer unlock()
	}
	u := readUnread(account, snap)
	u.Requests = append(u.Requests, slices.Repeat([]int64{snap.Now.UnixMilli()}, requests)...)
	// Without the lock this may lose another job's request, which is better than losing its own.
	return cmp.Or(state.Write(account.Dir().Unread(), u), lockErr)
}

// estimate returns a snapshot with the unread requests, and those under way, added to its limits.
func estimate(account *usage.Store, snap usage.Snapshot, underWay int) (estimated usage.Snapshot, requests int) {
	u, p, costs := readUnread(account, snap), profile.Load(account), Read(account).Costs
	snap.Limits = slices.Clone(snap.Limits)
	for i, l := range snap.Limits {
		if n := u.since(l.At) + float64(underWay); n > 0 && !l.Stale && l.Key.Counts(snap.Model) {
			snap.Limits[i], requests = l.Plus(n*u.cost(p, costs[l.Key], l.Key, snap.Model)), max(requests, int(n))
			snap.Limits[i].At = snap.Now
		}
	}
	return snap, requests
}

// EstimateUnread brings UnreadPoints up to date.
func (j *JobRecord) EstimateUnread(account *usage.Store, snap usage.Snapshot) {
	j.UnreadPoints = nil
	if !j.WithoutMod {
		return
	}
	if estimated, requests := estimate(account, snap, 0); requests > 0 {
		j.UnreadPoints = map[usage.Key]float64{}
		for i, l := range estimated.Limits {
			j.UnreadPoints[l.Key] = l.Used - snap.Limits[i].Used
		}
	}
}
