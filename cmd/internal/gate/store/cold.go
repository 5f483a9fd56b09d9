package store

import (
	"cmp"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/gate/policy"
	"github.com/glidepath/glidepath/cmd/internal/profile"
	"github.com/glidepath/glidepath/internal/session"
	"github.com/glidepath/glidepath/transcript"
	"github.com/glidepath/glidepath/usage"
)

// ColdCache prices a session's cache, which its record has as cold. The
// transcript's last reply outranks the record, since a reply or a compaction
// can have come with no status line to report it.
func ColdCache(account *usage.Store, record session.Record, reply transcript.Reply, now time.Time) policy.ColdCache {
	cache := record.Cache
	if reply.At.After(cache.Heard) {
		cache.Expires, cache.Tokens = reply.At.Add(cache.Lifetime()), reply.Tokens
	}
	return policy.PriceCache(cache, cmp.Or(record.Model, reply.Model), profile.Load(account), now)
}
