package rate

import "math"

// refitHeadless moves Headless toward what the judged stretches show, and reports
// whether any of them had such requests.
//
// A stretch that a wrong factor makes stand out is the very evidence that is
// needed, so all of them count here, and not only the typical ones. The logarithm of
// each one's miss is regressed on the share of its weight that was headless, with Huber's
// weights against use elsewhere, and the slope is the logarithm of the correction.
func (w *Weights) refitHeadless(stretches []stretch) bool {
	// These are standard deviations of logarithms: of a stretch's miss, and of the factor around the Prior's.
	const noise, doubt, passes = 0.15, 0.4, 8
	var shares, misses []float64
	var found bool
	for i := range stretches {
		s := &stretches[i]
		if s.guess || s.others == 0 {
			continue
		}
		var share float64
		if s.mix.headless != nil {
			share, found = w.Headless*w.factors.dot(s.mix.headless)/s.weight, true
		}
		shares, misses = append(shares, share), append(misses, math.Log(s.points/(s.scale*s.weight)))
	}
	if !found {
		return false
	}
	const pull = noise * noise / (doubt * doubt)
	var level, slope float64
	for range passes {
		var n, x, y, xx, xy float64
		for i, share := range shares {
			trust := noise / max(math.Abs(misses[i]-level-slope*share), noise)
			n, x, y, xx, xy = n+trust, x+trust*share, y+trust*misses[i], xx+trust*share*share, xy+trust*share*misses[i]
		}
		slope = (xy - x*y/n + pull*math.Log(Prior().Headless/w.Headless)) / (xx - x*x/n + pull)
		level = (y - slope*x) / n
	}
	w.Headless *= math.Exp(slope)
	return true
}
