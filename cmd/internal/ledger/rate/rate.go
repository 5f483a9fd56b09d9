// Package rate works out what requests take of a limit, from the limit's own rises.
//
// Anthropic does not publish that, and list price can be far from it. So a
// request's weight is its list price, with one learned factor for each kind of
// token on each model family, and one for `claude -p`. A limit rises in proportion to weight, by a scale
// that can change from one week to the next.
//
//	readings ─► rises ─► stretches ─► Fit ─► Weights ─► Share ─► each rise's points per weight
//
// The package is pure. Times are Unix milliseconds.
package rate

import (
	"cmp"
	"slices"

	"github.com/glidepath/glidepath/internal/model"
)

// The parts of a list price that have a weight of their own. Real meters have been
// seen to charge for the first three, and not for the two surcharges.
const (
	// Written is fresh input, and cache writes at the price of the 5-minute cache.
	Written = iota
	// Read is cache reads at up to ReadShare of the price of input.
	Read
	Output
	// WriteSurcharge is what the 1-hour cache's writes list at above that, and ReadSurcharge what reads do.
	WriteSurcharge
	ReadSurcharge
	kinds
)

// ReadShare is what a cache read weighs against fresh input before any reading.
const ReadShare = 0.02

const (
	families = 5 // as many as model.Families lists
	features = families * kinds
)

// Dollars is a list price, by kind of token.
type Dollars [kinds]float64

// Sum returns the whole price.
func (d Dollars) Sum() float64 {
	return d[Written] + d[Read] + d[Output] + d[WriteSurcharge] + d[ReadSurcharge]
}

// Add adds another price.
func (d *Dollars) Add(other Dollars) {
	for kind := range d {
		d[kind] += other[kind]
	}
}

// OfReads returns a share of the price of the cache reads.
func (d Dollars) OfReads(share float64) Dollars {
	return Dollars{Read: share * d[Read], ReadSurcharge: share * d[ReadSurcharge]}
}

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

// vector has a number for each kind of token on each family.
type vector [features]float64

func (v *vector) add(other *vector, times float64) {
	for i, n := range other {
		v[i] += times * n
	}
}

func (v *vector) dot(other *vector) (sum float64) {
	for i, n := range other {
		sum += v[i] * n
	}
	return sum
}

// mix is the list price of some requests.
type mix struct {
	all vector
	// headless is the part of it that ran under `claude -p`, or nil. Only the 5-hour limit has one.
	headless *vector
}

func (m *mix) add(other *mix) {
	m.all.add(&other.all, 1)
	if other.headless != nil {
		m.headless = cmp.Or(m.headless, &vector{})
		m.headless.add(other.headless, 1)
	}
}

func (m *mix) sum() (dollars float64) {
	for _, part := range &m.all {
		dollars += part
	}
	return dollars
}

// Weights says what a dollar of each kind of token on each family weighs.
type Weights struct {
	factors vector
	// Headless is how many times as much of the 5-hour limit a request takes under `claude -p`.
	Headless float64
	// Learned is false for the Prior.
	Learned bool
}

// Prior returns the weights before any reading. They come from public logs of
// Claude's meter, which docs/why.md names.
func Prior() Weights {
	w := Weights{Headless: 1.5}
	for i := range w.factors {
		if i%kinds <= Output {
			w.factors[i] = familyPrior(i)
		}
	}
	return w
}

// familyPrior returns what the family of a feature weighs against its list price.
func familyPrior(feature int) float64 {
	return [families]float64{1, 1.3, 1, 1.8, 1.8}[feature/kinds] // Haiku, Sonnet, Opus, Fable, Mythos
}

// Of returns the weight of a price on a family, outside `claude -p`.
func (w *Weights) Of(family Family, d *Dollars) float64 {
	own := (*Dollars)(w.factors[int(family)*kinds:])
	return own[0]*d[0] + own[1]*d[1] + own[2]*d[2] + own[3]*d[3] + own[4]*d[4]
}

func (w *Weights) ofMix(m *mix) float64 {
	weight := w.factors.dot(&m.all)
	if m.headless != nil {
		weight += (w.Headless - 1) * w.factors.dot(m.headless)
	}
	return weight
}
