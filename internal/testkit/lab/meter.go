//go:build e2e

package lab

import (
	"slices"
	"time"
)

// Metered returns the limit as one that counts, as the service's do: each request
// takes so many points, requests are refused at 100, and the reset frees it.
func (l Limit) Metered(each float64) Limit {
	l.each = each
	return l
}

// Limits returns the account's limits as they stand.
func (a *API) Limits() []Limit {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.advance()
	return slices.Clone(a.limits)
}

// ResetNow ends the present window of the first limit, as if its time had come early.
func (a *API) ResetNow() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.limits[0].Resets = time.Now()
}

// EarlyReset begins a new window, lets glidepath hear of it from another session,
// and returns when it began. The work comes to rest first: a reply that is still
// under way, or not yet in the status line, would bring the old figure back.
func (l *Lab) EarlyReset() time.Time {
	l.t.Helper()
	l.AwaitStandstill()
	l.API.ResetNow()
	began := time.Now()
	l.Print("another session")
	return began
}

// AwaitStandstill waits until no request has come for some seconds.
func (l *Lab) AwaitStandstill() {
	const quiet = 4 * time.Second
	l.t.Helper()
	l.Eventually("the work to stand still", func() bool {
		requests := l.API.Requests("")
		return len(requests) > 0 && time.Since(requests[len(requests)-1].At) > quiet
	})
}

// advance begins a new window for each metered limit whose reset has come.
func (a *API) advance() {
	for i, l := range a.limits {
		if l.each > 0 && !time.Now().Before(l.Resets) {
			length := 7 * 24 * time.Hour
			if l.name == "five_hour" {
				length = 5 * time.Hour
			}
			a.limits[i].Used, a.limits[i].Resets = 0, after(length)
		}
	}
}

// charge counts one request, unless a metered limit is spent.
func (a *API) charge() (refused bool) {
	a.advance()
	if slices.ContainsFunc(a.limits, func(l Limit) bool { return l.each > 0 && l.Used >= 100 }) {
		return true
	}
	for i := range a.limits {
		a.limits[i].Used += a.limits[i].each
	}
	return false
}
