package policy

import (
	"strings"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/profile"
	"github.com/glidepath/glidepath/internal/session"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/config"
)

// ColdCache is a prompt cache that has expired, with the price of the next prompt.
type ColdCache struct {
	session.Cache
	// Points is what writing it again takes of the 5-hour limit. It is 0 if the
	// cache is not cold after all, or if no rate has been learned.
	Points float64
}

// PriceCache returns what the next prompt on a model takes because of the cache.
func PriceCache(cache session.Cache, model string, p profile.Profile, now time.Time) ColdCache {
	tokens := profile.Tokens{CacheWrite1h: cache.Tokens}
	if cache.Short {
		tokens = profile.Tokens{CacheWrite5m: cache.Tokens}
	}
	points, known := p.Points(usage.FiveHour, model, tokens)
	if !known || !cache.Cold(now) {
		points = 0
	}
	return ColdCache{cache, points}
}

// MayStopPrompt reports whether the settings and a prompt's text allow stopping
// it. The caller must still find out that a person typed it.
func MayStopPrompt(gate config.Gate, prompt string) bool {
	if gate.ColdPrompt <= 0 || gate.Mode == "off" || gate.Mode == "advise" {
		return false
	}
	// A slash command may be the very /clear or /compact that we advise. Agents'
	// reports and teammates' messages come in tags, and the last is the client's own continue.
	prompt = strings.TrimSpace(prompt)
	for _, prefix := range [...]string{"/", "<", "Your claude.ai usage limit has reset"} {
		if strings.HasPrefix(prompt, prefix) {
			return false
		}
	}
	return prompt != ""
}

// Stops reports whether a typed prompt is stopped: it is dear enough, and none
// has been stopped since the cache expired.
func (c ColdCache) Stops(gate config.Gate) bool {
	return c.Points > 0 && c.Points >= gate.ColdPrompt && c.Stopped.Before(c.Expires)
}

// Reason tells the person the price of a stopped prompt, and the choice.
func (c ColdCache) Reason(snap usage.Snapshot) string {
	limit := "the 5-hour limit"
	if l, known := snap.Limit(usage.FiveHour); known && !l.Stale {
		limit += " (" + text.Percent(l.Used) + " used)"
	}
	return "glidepath: the prompt cache has expired, so this prompt would send all " + text.Tokens(c.Tokens) +
		" tokens of the conversation again and take about " + text.Count(text.Whole(c.Points), "point") + " of " + limit + ".\n" +
		"Press Enter again to send it, or use /clear to start afresh for much less."
}
