package config

import (
	"slices"
	"strings"
)

const pollKey = "poll.enabled"

// WhyNoPolling says why Poll.Enabled is false: by choice, or for a fault in the file.
func (c Config) WhyNoPolling() string {
	if c.pollFault != "" {
		return c.pollFault
	}
	return pollKey + " is false"
}

// checkPolling turns polling off for an entry that has a problem and may have
// been meant to do that. A valid poll.enabled overrides this.
func (c *Config) checkPolling(entries []entry) {
	if len(c.Problems) == 0 || slices.ContainsFunc(entries, func(e entry) bool { return e.key == pollKey && flag(new(bool)).set(e.value) }) {
		return
	}
	known := c.settings()
	for _, e := range entries {
		i := slices.IndexFunc(c.Problems, func(p Problem) bool { return p.Line == e.row && strings.Contains(p.Message, e.key) })
		if i < 0 || !mayMeanPolling(known, e.key) {
			continue
		}
		problem := &c.Problems[i]
		if e.key == pollKey {
			problem.Hint = "write true or false"
		}
		problem.Hint += "; until this is mended, polling is off"
		c.Poll.Enabled, c.pollFault = false, problem.String()
	}
}

// mayMeanPolling reports whether a key is poll.enabled, or could be that key
// mistyped, guessed at, or put in the wrong table.
func mayMeanPolling(known []setting, key string) bool {
	const typo = 2 // edits
	key = key[:min(len(key), longestKey)]
	if near := nearest(known, key); near != pollKey && edits(near, key) <= typo && edits(near, key) < edits(pollKey, key) {
		return false
	}
	table, _, _ := strings.Cut(key, ".")
	return strings.Contains(key, "poll") || edits(table, "poll") <= 1 || edits(key, pollKey) <= 2*typo ||
		edits(leaf(key), "enabled") <= typo || edits(leaf(key), "disabled") <= typo
}
