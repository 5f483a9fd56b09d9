package quota

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/glidepath/glidepath/internal/model"
	"github.com/glidepath/glidepath/internal/rise"
)

// Key names a limit: FiveHour, SevenDay, or "seven_day_" and a model for that model's cap.
type Key string

// The limits that count every model.
const (
	FiveHour Key = "five_hour"
	SevenDay Key = "seven_day"
)

const capPrefix = string(SevenDay) + "_"

// Length returns how long the limit's window is.
func (k Key) Length() time.Duration {
	if k == FiveHour {
		return 5 * time.Hour
	}
	return 7 * 24 * time.Hour
}

// IsCap reports whether the limit counts only one model.
func (k Key) IsCap() bool { return strings.HasPrefix(string(k), capPrefix) }

// Counts reports whether use of a model, given by id or alias, counts against the limit.
func (k Key) Counts(modelID string) bool { return !k.IsCap() || model.Family(modelID) == k.Family() }

// Family returns the family of models that a cap counts, such as "opus", or "" for another limit.
func (k Key) Family() string {
	if !k.IsCap() {
		return ""
	}
	family, _, _ := strings.Cut(strings.TrimPrefix(string(k), capPrefix), "_")
	return family
}

// Label is the limit's short name: "5h", "week" or "Fable".
func (k Key) Label() string {
	model, isCap := strings.CutPrefix(string(k), capPrefix)
	switch {
	case k == FiveHour:
		return "5h"
	case !isCap || model == "":
		return "week"
	}
	return strings.ToUpper(model[:1]) + strings.ReplaceAll(model[1:], "_", " ")
}

// Name is the limit's name in a sentence: "5-hour limit", "weekly limit" or "weekly Fable limit".
func (k Key) Name() string {
	switch {
	case k == FiveHour:
		return "5-hour limit"
	case k.IsCap():
		return "weekly " + k.Label() + " limit"
	}
	return "weekly limit"
}

// capKey makes a key from a model's display name, or "" if nothing is left of it.
func capKey(model string) Key {
	const longest = 24
	words := strings.FieldsFunc(strings.TrimPrefix(strings.ToLower(model), "claude"), func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	if len(words) == 0 {
		return ""
	}
	slug := strings.Join(words, "_")
	return Key(capPrefix + slug[:min(len(slug), longest)])
}

// Source says where a reading came from.
type Source string

// The sources.
const (
	FromSession  Source = "session"  // a running session's payload
	FromEndpoint Source = "endpoint" // the usage endpoint
	FromClient   Source = "client"   // Claude Code's own copy of the endpoint's reply
)

// Reading is one limit's figure at one time.
type Reading struct {
	Key Key `json:"key"`
	// Used is in percent, and can pass 100.
	Used float64 `json:"used"`
	// ResetsAt is zero for a window that has not started.
	ResetsAt time.Time `json:"resets_at,omitzero"`
	At       time.Time `json:"at"`
	Source   Source    `json:"source"`
	// Absent says that the plan has no such limit.
	Absent bool `json:"absent,omitempty"`
	// Machine names the other machine that took the reading, or is "" for this one.
	Machine string `json:"machine,omitempty"`
	// SecondAccount marks a reading from a session that is on another account than
	// the stored login, through a token of its own. It is not this account's use.
	SecondAccount bool `json:"second_account,omitempty"`
}

const (
	// clockSlack is how far ahead a time can be before the clock must have been set back.
	clockSlack = time.Minute
	// resetSlack is how much more than a whole window a reset can be away.
	resetSlack = time.Hour
	staleAfter = 30 * time.Minute
)

// Started reports whether the window has begun. It does on first use.
func (r Reading) Started() bool { return !r.ResetsAt.IsZero() }

// IsStale reports whether the reading is over 30 minutes old.
func (r Reading) IsStale(now time.Time) bool { return !fresh(r.At, now) }

// SameWindow reports whether two readings are of one limit and give the same reset time.
func (r Reading) SameWindow(other Reading) bool {
	return r.Key == other.Key && r.Absent == other.Absent && rise.SameReset(r.ResetsAt, other.ResetsAt)
}

// Continues is SameWindow for an earlier reading of the same account. It also
// holds if the window's reset has moved since, and the figure has not fallen.
func (r Reading) Continues(earlier Reading) bool {
	return r.SameWindow(earlier) || r.Key == earlier.Key && !r.Absent && !earlier.Absent &&
		rise.Moved(r.Key.Length(), rise.Peak{Used: earlier.Used, ResetsAt: earlier.ResetsAt}, rise.Peak{Used: r.Used, ResetsAt: r.ResetsAt}, r.At)
}

// plausible reports whether a reading can be true at a time.
func (r Reading) plausible(now time.Time) bool {
	ahead := r.ResetsAt.Sub(now)
	return r.Used >= 0 && r.Used <= 1000 && (r.ResetsAt.IsZero() || ahead > 0 && ahead <= r.Key.Length()+resetSlack)
}

func fresh(at, now time.Time) bool { return now.Sub(at).Abs() <= staleAfter }

// denoise turns the client's 57.99999999999999 into 58.
func denoise(used float64) float64 { return math.Round(used*1e6) / 1e6 }

// Credits is the money that a plan has spent beyond its limits, or in place of any.
type Credits struct {
	// Used and Limit are in whole units of the currency. A nil Limit is no cap.
	Used  float64  `json:"used"`
	Limit *float64 `json:"limit,omitempty"`
	// Currency is an ISO 4217 code, or "" if the endpoint named none.
	Currency string `json:"currency,omitempty"`
	Decimals int    `json:"decimals"`
	// CanPay is set while credits are on and unspent.
	CanPay bool      `json:"can_pay,omitempty"`
	At     time.Time `json:"at"`
}

// String gives credits as money: "EUR 18.75 of 50.00".
func (c Credits) String() string {
	s := strconv.FormatFloat(c.Used, 'f', c.Decimals, 64)
	if c.Currency != "" {
		s = c.Currency + " " + s
	}
	if c.Limit != nil {
		s += " of " + strconv.FormatFloat(*c.Limit, 'f', c.Decimals, 64)
	}
	return s
}

// Product is one product's share of the week's use, as the usage endpoint gives it.
type Product struct {
	Name    string  `json:"name"`
	Percent float64 `json:"percent"`
}

func compareReadings(a, b Reading) int { return cmp.Compare(a.Key, b.Key) }
