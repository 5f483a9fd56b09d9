package status

import (
	"encoding/json"
	"io"
	"math"
	"time"

	"github.com/glidepath/glidepath/internal/quota"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/pace"
)

// These types are a promise to other programs: keys may be added, never
// changed. What is unknown is null.
type (
	document struct {
		Version int        `json:"version"`
		Now     *time.Time `json:"now"`
		Zone    pace.Zone  `json:"zone"`
		Binding *usage.Key `json:"binding"`
		Limits  []limit    `json:"limits"`
		Today   *today     `json:"today"`
		// Expiring is the points of the week that will go unused, if that is a quarter or more within a day.
		Expiring   *float64 `json:"expiring"`
		Credits    *credits `json:"credits"`
		Context    *context `json:"context"`
		Poll       poll     `json:"poll"`
		Waiting    *waiting `json:"waiting"`
		Unfinished *int     `json:"unfinished"`
	}
	allDocument struct {
		Version  int               `json:"version"`
		Accounts []accountDocument `json:"accounts"`
	}
	accountDocument struct {
		Account string `json:"account"`
		Current bool   `json:"current"`
		document
	}
	today struct {
		Used      float64 `json:"used"`
		Allowance float64 `json:"allowance"`
	}
	waiting struct {
		Agents int        `json:"agents"`
		Until  *time.Time `json:"until"`
	}
	limit struct {
		Key        usage.Key    `json:"key"`
		Used       float64      `json:"used"`
		Elapsed    float64      `json:"elapsed"`
		ResetsAt   *time.Time   `json:"resets_at"`
		Zone       pace.Zone    `json:"zone"`
		Source     quota.Source `json:"source"`
		ObservedAt *time.Time   `json:"observed_at"`
		Stale      bool         `json:"stale"`
		Forecast   *forecast    `json:"forecast"`
		// Machine is left out for a reading that this machine took.
		Machine string `json:"machine,omitempty"`
	}
	forecast struct {
		AtReset   float64    `json:"at_reset"`
		RunsOutAt *time.Time `json:"runs_out_at"`
	}
	credits struct {
		Used     float64  `json:"used"`
		Limit    *float64 `json:"limit"`
		Currency *string  `json:"currency"`
	}
	context struct {
		Tokens  *int64   `json:"tokens"`
		Percent *float64 `json:"percent"`
	}
	poll struct {
		State  *quota.PollState `json:"state"`
		NextAt *time.Time       `json:"next_at"`
	}
)

func documentOf(a Account) document {
	snap := a.Snapshot
	binding, _ := snap.Binding()
	doc := document{
		Version: 1, Now: instant(snap.Now), Zone: snap.Zone(), Binding: orNull(binding.Key), Limits: []limit{},
		Unfinished: orNull(a.Unfinished.Count),
		Expiring:   orNull(tenths(snap.Expiring())),
		Context:    orNull(context(snap.Context)),
		Poll:       poll{orNull(snap.Poll.State), instant(snap.Poll.NextAt)},
	}
	for _, l := range snap.Limits {
		row := limit{l.Key, l.Used, elapsed(l), instant(l.ResetsAt.Round(time.Minute)), l.Zone, l.Source, instant(l.At), l.Stale, nil, l.Machine}
		if l.Started() {
			row.Forecast = &forecast{AtReset: tenths(l.Forecast(l.ResetsAt))}
			if at, runsOut := l.RunsOut(); runsOut {
				row.Forecast.RunsOutAt = instant(at)
			}
		}
		doc.Limits = append(doc.Limits, row)
	}
	if t := snap.Today; t != nil {
		doc.Today = &today{tenths(t.Used), tenths(t.Allowance)}
	}
	if c := snap.Credits; c != nil {
		doc.Credits = &credits{c.Used, c.Limit, orNull(c.Currency)}
	}
	if w := snap.Waiting; w.Agents > 0 {
		doc.Waiting = &waiting{w.Agents, instant(w.Until.Round(time.Minute))}
	}
	return doc
}

// elapsed is 100 only once the window is over, and not in its last minutes.
func elapsed(l usage.Limit) float64 {
	if l.Elapsed < 100 {
		return min(tenths(l.Elapsed), 99.9)
	}
	return 100
}

func allDocumentOf(accounts []Account) allDocument {
	doc := allDocument{Version: 1, Accounts: []accountDocument{}}
	for _, a := range accounts {
		doc.Accounts = append(doc.Accounts, accountDocument{a.Name, a.Current, documentOf(a)})
	}
	return doc
}

func writeJSON(w io.Writer, doc any) error {
	encoder := json.NewEncoder(text.JSONWriter(w))
	encoder.SetIndent("", "  ")
	return encoder.Encode(doc)
}

func orNull[T comparable](value T) *T {
	if value == *new(T) {
		return nil
	}
	return &value
}

func instant(t time.Time) *time.Time { return orNull(t.UTC().Truncate(time.Second)) }

func tenths(share float64) float64 { return math.Round(share*10) / 10 }
