package why

import (
	"github.com/glidepath/glidepath/cmd/internal/inventory"
	"github.com/glidepath/glidepath/cmd/internal/ledger"
	"github.com/glidepath/glidepath/cmd/internal/view/page"
	"github.com/glidepath/glidepath/cmd/internal/view/scope"
)

// listed is how many sessions and fan-outs a finding has in JSON.
const listed = 5

type amountData struct {
	Points  *float64 `json:"points"`
	Guessed float64  `json:"guessed_points"`
	Cost    *float64 `json:"cost_usd"`
}

type sizeData struct {
	amountData
	Requests int64 `json:"requests"`
}

type partData struct {
	Key string `json:"key"`
	sizeData
	Conversations int `json:"conversations"`
	// The rest is for a part of the opening context.
	Kind   inventory.Kind `json:"kind,omitempty"`
	Tokens int64          `json:"tokens,omitempty"`
	Unused bool           `json:"unused,omitempty"`
}

type sessionData struct {
	ID      string `json:"session"`
	Title   string `json:"title,omitempty"`
	Project string `json:"project"`
	sizeData
}

type fanOutData struct {
	sessionData
	At     *string `json:"at"`
	Agents int     `json:"agents"`
}

type findingData struct {
	Kind ledger.Kind `json:"kind"`
	sizeData
	Notable  bool          `json:"notable"`
	Evidence string        `json:"evidence"`
	Change   string        `json:"change"`
	Saving   *amountData   `json:"saving"`
	Earlier  *sizeData     `json:"week_earlier"`
	Window   int64         `json:"auto_compact_window,omitempty"`
	Tokens   int64         `json:"tokens,omitempty"`
	Sessions []sessionData `json:"sessions"`
	Parts    []partData    `json:"parts,omitempty"`
	FanOuts  []fanOutData  `json:"fan_outs,omitempty"`
}

func sizeOf(r ledger.Row) sizeData {
	return sizeData{amountData{page.Figure(r.Points, r.HasPoints()), *page.Figure(r.Guessed, true), page.Figure(r.Cost, r.HasCost())}, r.Requests}
}

// sizeIn is sizeOf for a cause in a table. One that did not occur has 0 points if the table has any.
func sizeIn(t ledger.Table, r ledger.Row) sizeData {
	size := sizeOf(r)
	if isNone(r) {
		size.Points = page.Figure(0, t.Total.HasPoints())
	}
	return size
}

func (v view) json() any {
	w, findings := v.words(), []findingData{}
	for _, f := range v.List {
		a := w.advice(f)
		data := findingData{
			Kind: f.Kind, sizeData: sizeIn(v.Table, f.Row), Notable: a.Notable, Evidence: a.Evidence, Change: a.Change,
			Tokens: f.Tokens, Sessions: []sessionData{},
		}
		if len(f.Changes) > 0 {
			data.Saving = new(sizeOf(f.Saving).amountData)
			if f.Kind == ledger.LongContext {
				data.Window = f.Changes[0].Tokens
			}
		}
		if v.Earlier != nil {
			data.Earlier = new(sizeIn(*v.Earlier, f.Earlier))
		}
		for _, row := range f.Sessions[:min(len(f.Sessions), listed)] {
			data.Sessions = append(data.Sessions, v.sessionOf(row))
		}
		for _, part := range f.Parts {
			data.Parts = append(data.Parts, partData{part.Key, sizeOf(part.Row), part.Conversations, part.Item.Kind, part.Item.Tokens, part.Unused})
		}
		for _, part := range f.FanOuts[:min(len(f.FanOuts), listed)] {
			data.FanOuts = append(data.FanOuts, fanOutData{v.sessionOf(part.Row), page.Stamp(part.First), part.Conversations})
		}
		findings = append(findings, data)
	}
	var earlier *sizeData
	if v.Earlier != nil {
		earlier = new(sizeOf(v.Earlier.Total))
	}
	return struct {
		Version int `json:"version"`
		scope.Data
		Findings []findingData `json:"findings"`
		Total    sizeData      `json:"total"`
		Earlier  *sizeData     `json:"week_earlier"`
	}{page.JSONVersion, v.Data(), findings, sizeOf(v.Total), earlier}
}

func (v view) sessionOf(r ledger.Row) sessionData {
	return sessionData{r.Key, v.Title(r.Key), r.Project, sizeOf(r)}
}
