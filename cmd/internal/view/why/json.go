package why

import (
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
	Tokens   int64         `json:"tokens,omitempty"`
	Sessions []sessionData `json:"sessions"`
	Parts    []partData    `json:"parts,omitempty"`
	FanOuts  []fanOutData  `json:"fan_outs,omitempty"`
}

func sizeOf(r ledger.Row) sizeData {
	return sizeData{amountData{page.Figure(r.Points, r.HasPoints()), *page.Figure(r.Guessed, true), page.Figure(r.Cost, r.HasCost())}, r.Requests}
}

func (v view) json() any {
	w, findings := v.words(), []findingData{}
	for _, f := range v.List {
		line := w.line(f)
		data := findingData{
			Kind: f.Kind, sizeData: sizeOf(f.Row), Notable: line.Notable, Evidence: line.Evidence, Change: line.Change,
			Tokens: f.Tokens, Sessions: []sessionData{},
		}
		if saving := line.finding.Saving; saving.Requests > 0 {
			data.Saving = new(sizeOf(saving).amountData)
		}
		for _, row := range f.Sessions[:min(len(f.Sessions), listed)] {
			data.Sessions = append(data.Sessions, v.sessionOf(row))
		}
		for _, part := range f.Parts {
			data.Parts = append(data.Parts, partData{part.Key, sizeOf(part.Row), part.Conversations})
		}
		for _, part := range f.FanOuts[:min(len(f.FanOuts), listed)] {
			data.FanOuts = append(data.FanOuts, fanOutData{v.sessionOf(part.Row), page.Stamp(part.First), part.Conversations})
		}
		findings = append(findings, data)
	}
	return struct {
		Version int `json:"version"`
		scope.Data
		Findings []findingData `json:"findings"`
		Total    sizeData      `json:"total"`
	}{page.JSONVersion, v.Data(), findings, sizeOf(v.Total)}
}

func (v view) sessionOf(r ledger.Row) sessionData {
	return sessionData{r.Key, v.Title(r.Key), r.Project, sizeOf(r)}
}
