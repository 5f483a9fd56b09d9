package session

import (
	"slices"
	"time"
)

// SecondAccount is added to the login's key to name a second account behind it.
const SecondAccount = "-second"

// maxEarlier is how many changes of quota a record keeps. The ledger reads them within minutes.
const maxEarlier = 16

// Quota says how a session paid for its requests up to a time. Account and Billing are as in Record.
type Quota struct {
	Account string    `json:"account"`
	Billing string    `json:"billing,omitempty"`
	Until   time.Time `json:"until"`
}

// IsOn reports whether the session may be working under the login with a key.
func (r Record) IsOn(login string) bool {
	return r.Account == "" || r.Account == login || r.Account == login+SecondAccount
}

// LastFigureAt returns the time of the session's newest figure, or zero.
func (r Record) LastFigureAt() (at time.Time) {
	for _, figure := range r.Figures {
		if figure.At.After(at) {
			at = figure.At
		}
	}
	return at
}

// CloseQuota notes that the requests up to a time were paid as an earlier state of the record says.
func (r *Record) CloseQuota(before Record, until time.Time) {
	quota, earlier := Quota{before.Account, before.Billing, until.UTC()}, slices.Clone(r.Earlier)
	last := len(earlier) - 1
	switch {
	case until.IsZero(), last >= 0 && !until.After(earlier[last].Until):
		return
	case last >= 0 && earlier[last].Account == quota.Account && earlier[last].Billing == quota.Billing:
		earlier[last] = quota
	default:
		earlier = append(earlier[max(len(earlier)+1-maxEarlier, 0):], quota)
	}
	r.Earlier = earlier
}

// QuotaIsClosed reports whether Earlier covers the session's account up to its newest figure.
func (r Record) QuotaIsClosed() bool {
	last := len(r.Earlier) - 1
	return last >= 0 && r.Earlier[last].Account == r.Account && !r.Earlier[last].Until.Before(r.LastFigureAt())
}

// EarlierAt returns how a request at a time was paid, if that was before the record's present quota.
func (r Record) EarlierAt(at time.Time) (Quota, bool) {
	for _, quota := range r.Earlier {
		if !at.After(quota.Until) {
			return quota, true
		}
	}
	return Quota{}, false
}
