package rate

import (
	"slices"
	"time"

	"github.com/glidepath/glidepath/usage"
)

const (
	// A stretch is compared with at most neighbours others on each side, none of
	// them further away than Reach. So a change of the limit is followed, and a
	// day's work on another machine is not taken for one.
	neighbours = 60
	// Reach is how far the readings and requests around a time bear on its points.
	Reach = 7 * 24 * time.Hour
	// With trusted neighbours, the rate says more than a single rise does.
	trusted = 8
	// slack is the points that rounding may add to a stretch.
	slack = 0.5
)

// A stretch is some rises in a row, with enough points that the rounding and the
// lag of the readings matter little.
type stretch struct {
	rises   []*Rise
	to      int64
	points  float64
	mix     mix
	foreign float64
	guess   bool

	// The rest depends on the weights, and judge sets it.
	weight float64 // foreign included
	// scale is the points for each unit of weight that the others had, at the
	// median, and tolerance how many times that this stretch may have.
	scale, tolerance float64
	others           int
}

// explained reports whether the stretch's known use can account for its points.
func (s *stretch) explained() bool {
	return s.others == 0 || s.guess && s.others < trusted || s.points <= s.tolerance*s.scale*s.weight+slack
}

// typical reports whether the stretch can be learned from.
func (s *stretch) typical() bool {
	return !s.guess && s.explained() && s.points >= s.scale*s.weight/s.tolerance-slack
}

// cut joins the rises into stretches. A rise that no request can have caused is
// in none, and its points are elsewhere.
func (t *Timeline) cut() {
	t.stretches = make([]stretch, 0, len(t.Rises)/4)
	size := 2.0 // points; a weekly one takes several times as long, and is far less blurred by lag
	if t.Limit == usage.FiveHour {
		size = 5
	}
	var (
		open        *stretch
		lastRequest int64
	)
	for i := range t.Rises {
		r := &t.Rises[i]
		if open != nil && (r.Points == 0 || open.guess || r.window != t.Rises[i-1].window || r.From != t.Rises[i-1].To) {
			open = nil
		}
		lastRequest = max(lastRequest, r.last)
		if r.Points == 0 || r.last == 0 && (open == nil || r.To-lastRequest > lag) {
			r.Elsewhere = r.Points
			continue
		}
		if open == nil || max(open.points, r.Points) >= size && !open.lagsInto(r) {
			t.stretches = append(t.stretches, stretch{guess: r.Guess})
			open = &t.stretches[len(t.stretches)-1]
		}
		open.rises, open.to = append(open.rises, r), r.To
		open.points += r.Points
		open.foreign += r.foreign
		open.mix.add(&r.mix)
	}
}

// lagsInto reports whether much of the next rise may be due to the stretch's last requests.
func (s *stretch) lagsInto(next *Rise) bool {
	return next.last == 0 || next.To-s.to <= lag && 3*s.rises[len(s.rises)-1].late > s.mix.sum()
}

// judge compares each stretch with its neighbours, by some weights.
func judge(stretches []stretch, w *Weights) {
	for i := range stretches {
		stretches[i].weight = w.ofMix(&stretches[i].mix) + stretches[i].foreign
	}
	var (
		scales     sorted // of stretches[from:to]
		from, to   int
		reach      = Reach.Milliseconds()
		setInScale = func(i int, in bool) {
			if s := &stretches[i]; !s.guess {
				scales.set(s.points/s.weight, in)
			}
		}
	)
	for i := range stretches {
		s := &stretches[i]
		for ; to < len(stretches) && to <= i+neighbours && stretches[to].to <= s.to+reach; to++ {
			setInScale(to, true)
		}
		for ; from < i-neighbours || stretches[from].to < s.to-reach; from++ {
			setInScale(from, false)
		}
		setInScale(i, false)
		s.others, s.scale, s.tolerance = len(scales), s.points/s.weight, 1
		if s.others > 0 {
			s.scale, s.tolerance = scales.quantile(0.5), tolerance(scales)
		}
		setInScale(i, true)
	}
}

// tolerance returns how many times the median of some scales another may be. Use
// elsewhere only ever adds points, so the scales below the median show the noise
// alone: three standard deviations of it are allowed, and far more while there
// are few to go by.
func tolerance(scales sorted) float64 {
	const least, most, alone = 1.2, 4, 30
	deviation, n := scales.quantile(0.5)/scales.quantile(0.16), float64(len(scales))
	return min(max(deviation*deviation*deviation, least), most) + alone/(n*n)
}

// sorted is a list of numbers that stays in rising order.
type sorted []float64

// set puts a number into the list, or takes it out.
func (s *sorted) set(n float64, in bool) {
	i, _ := slices.BinarySearch(*s, n)
	if in {
		*s = slices.Insert(*s, i, n)
	} else {
		*s = slices.Delete(*s, i, i+1)
	}
}

func (s sorted) quantile(q float64) float64 { return s[int(q*float64(len(s)-1))] }
