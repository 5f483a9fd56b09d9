package rate

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
)

const (
	// The weights and the verdict on each stretch depend on each other, so they are worked out in turns.
	rounds = 4
	// Before any reading, the weights are thought to be the Prior, give or take what a
	// kind of token shares across families, what a family shares across kinds,
	// and a little of their own. These are variances.
	kindVariance, familyVariance, ownVariance = 0.25, 0.15, 0.02
	// The variance of a stretch's error, for each point that it has, is thought to
	// be assumedNoise. That belief counts for as much as assumedStretches real ones.
	assumedNoise, assumedStretches = 0.5, 6
	// leastWeight keeps a weight of 0 from being divided by.
	leastWeight = 1e-6
)

// Fit learns the weights from the rises since a time, by non-negative least
// squares that is drawn toward the Prior. The requests must have been added.
func (t *Timeline) Fit(since int64) Weights {
	t.cut()
	first := slices.IndexFunc(t.stretches, func(s stretch) bool { return s.to >= since && !s.guess })
	w := Prior()
	if first < 0 || first == len(t.stretches)-1 {
		return w
	}
	stretches, prior := t.stretches[first:], priorPrecision()
	for range rounds {
		judge(stretches, &w)
		if w.refitHeadless(stretches) {
			judge(stretches, &w)
		}
		w.factors = refit(stretches, w.Headless, prior)
	}
	// Only the ratios matter. This scale makes the recent requests weigh their list price.
	var all mix
	for i := range stretches {
		all.add(&stretches[i].mix)
	}
	scale := all.sum() / w.factors.dot(&all.all)
	for i := range w.factors {
		w.factors[i] *= scale
	}
	w.Learned = true
	return w
}

// priorPrecision returns the inverse of the weights' covariance before any reading.
func priorPrecision() *mat.SymDense {
	covariance := mat.NewSymDense(features, nil)
	mean := Prior().factors
	for i := range features {
		for j := range i + 1 {
			var shared float64
			if i%kinds == j%kinds {
				shared += kindVariance * familyPrior(i) * familyPrior(j)
			}
			if i/kinds == j/kinds {
				shared += familyVariance * mean[i] * mean[j]
			}
			if i == j {
				shared += ownVariance * familyPrior(i) * familyPrior(j)
			}
			covariance.SetSym(i, j, shared)
		}
	}
	var (
		factors   mat.Cholesky
		precision mat.SymDense
	)
	factors.Factorize(covariance)
	_ = factors.InverseTo(&precision) // the constants make it well conditioned
	return &precision
}

// refit returns the weights that best explain the typical stretches, each at the scale of its neighbours.
func refit(stretches []stretch, headless float64, prior *mat.SymDense) vector {
	rows, targets := make([]float64, 0, features*len(stretches)), make([]float64, 0, len(stretches))
	noise := assumedNoise * assumedStretches
	for i := range stretches {
		s := &stretches[i]
		if !s.typical() {
			continue
		}
		// The error's variance grows with the points, and rounding adds to it.
		deviation := math.Sqrt(s.points + 1)
		row := s.mix.all
		if s.mix.headless != nil {
			row.add(s.mix.headless, headless-1)
		}
		for _, dollars := range &row {
			rows = append(rows, s.scale*dollars/deviation)
		}
		targets = append(targets, s.points/deviation)
		miss := (s.points - s.scale*s.weight) / deviation
		noise += miss * miss
	}
	w := Prior().factors
	if len(targets) == 0 {
		return w
	}
	noise /= float64(len(targets) + assumedStretches)

	// The normal equations, with the prior: (XᵀX/noise + P) w = Xᵀy/noise + P·Prior.
	var (
		x           = mat.NewDense(len(targets), features, rows)
		left        mat.SymDense
		right, pull mat.VecDense
	)
	left.SymRankK(prior, 1/noise, x.T())
	right.MulVec(x.T(), mat.NewVecDense(len(targets), targets))
	pull.MulVec(prior, mat.NewVecDense(features, w[:]))
	right.AddScaledVec(&pull, 1/noise, &right)
	return nonNegative(&left, &right)
}

// nonNegative solves normal equations for weights that may not be below 0. It
// pins the first weight that breaks the conditions of an optimum at 0, or lets
// it go, and solves again (Murty's method).
func nonNegative(left *mat.SymDense, right *mat.VecDense) (w vector) {
	var pinned [features]bool
	for range 20 * features {
		a, b := mat.NewSymDense(features, nil), mat.VecDenseCopyOf(right)
		a.CopySym(left)
		for i := range features {
			if !pinned[i] {
				continue
			}
			for j := range features {
				a.SetSym(i, j, 0)
			}
			a.SetSym(i, i, left.At(i, i))
			b.SetVec(i, 0)
		}
		var (
			factors mat.Cholesky
			slope   mat.VecDense
		)
		solution := mat.NewVecDense(features, w[:])
		if !factors.Factorize(a) || factors.SolveVecTo(solution, b) != nil {
			return Prior().factors
		}
		slope.MulVec(left, solution)
		wrong := -1
		for i := features - 1; i >= 0; i-- {
			if w[i] < 0 || pinned[i] && slope.AtVec(i) < right.AtVec(i) {
				wrong = i
			}
		}
		if wrong < 0 {
			break
		}
		pinned[wrong] = !pinned[wrong]
	}
	for i := range w {
		w[i] = max(w[i], leastWeight)
	}
	return w
}
