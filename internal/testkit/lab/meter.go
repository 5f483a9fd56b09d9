//go:build e2e

package lab

import (
	"slices"
	"strings"
	"time"
)

// Metered returns the limit as one that counts, as the service's do: each request
// takes so many points, requests are refused at 100, and the reset frees it.
func (l Limit) Metered(each float64) Limit {
	l.each = each
	return l
}

// Credits are the paid credits that requests go on with at a spent limit, in dollars.
type Credits struct {
	Used, Limit float64
	// Each is what a request costs.
	Each float64
	// Refused has the service refuse to take them, while the endpoint shows that some are left.
	Refused bool
}

func (c Credits) canPay() bool { return c.Used < c.Limit && !c.Refused }

// An account is what the service knows of the subscriber at one moment.
type account struct {
	limits  []Limit
	credits Credits
}

// SetLimits replaces the account's limits.
func (a *API) SetLimits(limits ...Limit) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.limits = slices.Clone(limits)
}

// SetCredits turns paid credits on. Only the endpoint reports their amounts.
func (a *API) SetCredits(credits Credits) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.credits = credits
}

// Limits returns the account's limits as they stand.
func (a *API) Limits() []Limit {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.current().limits
}

// Paid returns the dollars that requests have taken from the credits.
func (a *API) Paid() (dollars float64) {
	for _, request := range a.Requests("") {
		dollars += request.Paid
	}
	return dollars
}

// ResetNow begins a new window of the first limit. Nobody has heard of it until a reply or a poll says so.
func (a *API) ResetNow() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.limits[0].renew()
}

// AnnounceResetsIn has each refusal say that its limit resets so soon. The client alone sleeps
// until the time in a refusal and cannot be told of an early reset, so this skips most of its wait.
func (a *API) AnnounceResetsIn(soon time.Duration) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.announced = soon
}

func (l *Limit) renew() { l.Used, l.Resets = 0, after(l.length) }

func (l Limit) counts(model string) bool {
	return l.each > 0 && strings.Contains(model, strings.ToLower(l.model))
}

// current begins a new window for each metered limit whose reset has come, and returns a copy of the account.
func (a *account) current() account {
	for i, l := range a.limits {
		if l.each > 0 && !time.Now().Before(l.Resets) {
			a.limits[i].renew()
		}
	}
	return account{slices.Clone(a.limits), a.credits}
}

// spent returns the index of a metered limit that has no room for a request to a model, or -1.
func (a *account) spent(model string) int {
	return slices.IndexFunc(a.limits, func(l Limit) bool { return l.counts(model) && l.Used >= 100 })
}

// charge counts a request against the limits or the credits, or refuses it.
func (a *account) charge(request *Request) {
	a.current()
	switch {
	case a.spent(request.Model) < 0:
		for i, l := range a.limits {
			if l.counts(request.Model) {
				a.limits[i].Used += l.each
			}
		}
	case a.credits.canPay():
		request.Paid = a.credits.Each
		a.credits.Used += a.credits.Each
	default:
		request.Refused = true
	}
	request.Limits = slices.Clone(a.limits)
}
