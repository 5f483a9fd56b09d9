package session

import "time"

// Cache is the prompt cache of a session's own conversation. The zero Cache is unknown.
type Cache struct {
	Expires time.Time `json:"expires,omitzero"`
	// Short is set for a cache that lasts 5 minutes. A subscriber's usually lasts an hour.
	Short bool `json:"short,omitempty"`
	// Tokens is what the next request must write again once the cache has expired.
	Tokens int64 `json:"tokens,omitempty"`
	// Heard is when the client said this. A later reply outdates it.
	Heard time.Time `json:"heard,omitzero"`
	// Stopped is when a prompt was last stopped because the cache was cold.
	Stopped time.Time `json:"stopped,omitzero"`
}

// Lifetime returns how long the cache lasts after a request.
func (c Cache) Lifetime() time.Duration {
	if c.Short {
		return 5 * time.Minute
	}
	return time.Hour
}

// Cold reports whether the next request is known to write the conversation again.
func (c Cache) Cold(now time.Time) bool {
	return c.Tokens > 0 && !c.Expires.IsZero() && !c.Expires.After(now)
}

// Update returns the cache after the client has described it. It is unchanged
// if there is no news, so that an idle session's record is not written again.
func (c Cache) Update(expires time.Time, short bool, tokens int64, now time.Time) Cache {
	if expires.IsZero() || expires.Equal(c.Expires) && short == c.Short && tokens == c.Tokens {
		return c
	}
	return Cache{Expires: expires.UTC(), Short: short, Tokens: tokens, Heard: now.UTC(), Stopped: c.Stopped}
}
