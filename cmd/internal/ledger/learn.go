package ledger

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/profile"
	"github.com/glidepath/glidepath/internal/model"
	"github.com/glidepath/glidepath/usage"
)

const (
	learnSpan = 28 * 24 * time.Hour
	// An agent that made a request within quiet may still be running, and one that
	// started within lifetime of the span's start may be cut off by it.
	quiet    = 5 * time.Minute
	lifetime = time.Hour
	// minAgents is how many it takes to replace a default.
	minAgents = 5
)

// learn stores what the recent agents cost, where the gate reads it.
func (l *Ledger) learn(d *db) error {
	learned := slices.Concat(l.estimates(d, usage.FiveHour), l.estimates(d, usage.SevenDay))
	if d.err != nil || slices.Equal(learned, profile.Load(l.store).Learned) {
		return d.err
	}
	return profile.Save(l.store, profile.Profile{Learned: learned})
}

// estimates returns the mean points of an agent by type and by model family. A
// swarm costs the sum of its agents, so the mean is right where a median is low.
func (l *Ledger) estimates(d *db, limit usage.Key) (learned []profile.Estimate) {
	now := l.env.Now()
	since := now.Add(-learnSpan)
	t := l.tally(d, Query{By: byThread, Limit: limit, Since: since})
	// Requests after the meter last moved have yet to get their points.
	latest := min(t.moved, now.Add(-quiet).UnixMilli())
	samples := map[profile.Estimate][]float64{}
	for _, g := range t.groups {
		if g.thread.agent == "" || g.Unmetered > 0 || g.last > latest || g.first < since.Add(lifetime).UnixMilli() {
			continue
		}
		family := model.Family(g.thread.model)
		for _, kind := range []profile.Estimate{{}, {Type: g.thread.agent}, {Family: family}, {Type: g.thread.agent, Family: family}} {
			samples[kind] = append(samples[kind], g.Points)
		}
	}
	for estimate, points := range samples {
		var sum float64
		for _, p := range points {
			sum += p
		}
		estimate.Limit, estimate.Agents = limit, len(points)
		estimate.Points = math.Round(sum/float64(len(points))*1e4) / 1e4
		if estimate.Agents >= minAgents && estimate.Points > 0 {
			learned = append(learned, estimate)
		}
	}
	slices.SortFunc(learned, func(a, b profile.Estimate) int {
		return cmp.Or(cmp.Compare(a.Type, b.Type), cmp.Compare(a.Family, b.Family))
	})
	return learned
}
