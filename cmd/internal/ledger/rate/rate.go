// Package rate works out what requests take of a limit, from the limit's own rises.
//
// Anthropic does not publish that, and list price can be far from it. So a
// request's weight is its list price, with one learned factor for each kind of
// token on each model family. A limit rises in proportion to weight, by a scale
// that can change from one week to the next.
//
//	readings ─► rises ─► stretches ─► Fit ─► Weights ─► Share ─► each rise's points per weight
//
// The package is pure. Times are Unix milliseconds.
package rate

import (
	"slices"

	"github.com/glidepath/glidepath/internal/model"
)

// The kinds of token that have a weight of their own. Fresh input counts as written.
const (
	Written = iota
	Read
	Output
	kinds
)

const (
	families = 5 // as many as model.Families lists
	features = families * kinds
)

// Dollars is a list price, by kind of token.
type Dollars [kinds]float64

// Sum returns the whole price.
func (d Dollars) Sum() float64 { return d[Written] + d[Read] + d[Output] }

// Family is a model family's position in model.Families.
type Family int

// FamilyOf returns the family of a model. One that is not listed counts as Opus, as it does in price.
func FamilyOf(modelID string) Family {
	known := model.Families()[:families]
	if i := slices.Index(known, model.Family(modelID)); i >= 0 {
		return Family(i)
	}
	return Family(slices.Index(known, "opus"))
}

// mix is the list price of some requests, by family and kind of token.
type mix [features]float64

func (m *mix) add(other *mix) {
	for i, dollars := range other {
		m[i] += dollars
	}
}

func (m *mix) sum() (dollars float64) {
	for _, part := range m {
		dollars += part
	}
	return dollars
}

// Weights says what a dollar of each kind of token on each family weighs.
type Weights [features]float64

// ListPrice returns the weights by which every dollar weighs the same.
func ListPrice() (w Weights) {
	for i := range w {
		w[i] = 1
	}
	return w
}

// Of returns the weight of a price on a family.
func (w *Weights) Of(family Family, d Dollars) float64 {
	own := w[int(family)*kinds:]
	return own[Written]*d[Written] + own[Read]*d[Read] + own[Output]*d[Output]
}

func (w *Weights) ofMix(m *mix) (weight float64) {
	for i, dollars := range m {
		weight += w[i] * dollars
	}
	return weight
}
