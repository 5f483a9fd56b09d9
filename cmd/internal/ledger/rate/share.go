package rate

// Share divides the points of every rise between its requests and elsewhere. The
// requests must have been added.
//
// finer, if not nil, is the 5-hour limit's timeline, already shared. An hour's work
// on another machine stands out there, and hardly moves the weekly limit.
func (t *Timeline) Share(w *Weights, finer *Timeline) {
	if t.shared {
		return
	}
	t.shared = true
	if finer != nil {
		t.takeElsewhere(finer)
	}
	if finer != nil || t.stretches == nil {
		t.cut()
	}
	judge(t.stretches, w)
	for i := range t.stretches {
		t.stretches[i].share(w)
	}
}

// takeElsewhere counts what another limit gave to elsewhere into the rises of the same time.
func (t *Timeline) takeElsewhere(finer *Timeline) {
	cursor, near := Cursor(t.Rises), finer.stretches
	for i := range finer.Rises {
		r := &finer.Rises[i]
		for len(near) > 1 && near[0].to < r.To {
			near = near[1:]
		}
		own := cursor.At(r.To)
		if own != nil && !r.Guess && len(near) > 0 && near[0].others >= trusted {
			own.foreign += r.Elsewhere / near[0].scale
		}
	}
}

func (s *stretch) share(w *Weights) {
	weight := func(r *Rise) float64 { return w.ofMix(&r.mix) + r.foreign }
	// The requests of an unexplained stretch take what the rate gives them. The
	// rest goes to elsewhere, in the rises that had too much.
	var excess float64
	for _, r := range s.rises {
		excess += max(r.Points-s.scale*weight(r), 0)
	}
	for _, r := range s.rises {
		switch {
		case !s.explained():
			r.PerWeight = s.scale
			r.Elsewhere = (s.points - s.scale*s.weight) * max(r.Points-s.scale*weight(r), 0) / excess
		case s.others >= trusted:
			r.PerWeight = s.points / s.weight
		case r.last == 0:
			r.Elsewhere = r.Points
		default:
			r.PerWeight = r.Points / weight(r)
		}
		r.Elsewhere += r.PerWeight * r.foreign
	}
}

// Scale returns the points that a unit of weight has taken of late, if enough
// has been seen since a time to say. Share comes first.
func (t *Timeline) Scale(since int64) (scale float64, known bool) {
	const fewest = 3 // stretches
	var (
		points, weight float64
		count          int
	)
	for i := len(t.stretches) - 1; i >= 0 && count < neighbours && t.stretches[i].to >= since; i-- {
		if s := &t.stretches[i]; s.typical() {
			points, weight, count = points+s.points, weight+s.weight, count+1
		}
	}
	if count < fewest {
		return 0, false
	}
	return points / weight, true
}
