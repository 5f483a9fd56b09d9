package ledger

import (
	"slices"
	"time"

	"github.com/glidepath/glidepath/internal/model"
)

// The reasons for a CacheRebuild. The API itself names those that end in "changed".
const (
	AfterBreak      = "break"
	AfterSwitch     = "model_switch"
	ToolsChanged    = "tools_changed"
	SystemChanged   = "system_changed"
	MessagesChanged = "messages_changed"
	NoReason        = "other"
)

// Two more changes remove the breaks of under an hour: a longer-lived cache, for sessions or for their agents.
const (
	LongerCache      = "longer_cache"
	LongerAgentCache = "longer_agent_cache"
)

// A prefix counts as lost from this many tokens, and from this share of the context before.
const (
	leastLost      = 2000
	leastLostShare = 0.05
)

// cacheMisses lists the causes that the API records. A request's options hold a position in it, so only append.
func cacheMisses() []string {
	return []string{"", "model_changed", ToolsChanged, SystemChanged, MessagesChanged}
}

func cacheMissOption(cause string) int64 {
	return int64(max(slices.Index(cacheMisses(), cause), 0)) << cacheMissShift
}

// cacheMiss returns the cause that was recorded for the request, or "".
func (e *entry) cacheMiss() string {
	if i := int(e.options >> cacheMissShift & cacheMissMask); i < len(cacheMisses()) {
		return cacheMisses()[i]
	}
	return ""
}

// lost returns how many tokens of the prompt were in the cache after the conversation's last request, and were written again.
func (s *step) lost() int64 {
	last := s.conversation
	shared := min(last.cached, s.context())
	if s.followsCompaction() { // a summary is new text
		shared = min(shared, last.opening)
	}
	lost := min(shared-s.tokens[cacheRead], s.written())
	// In a mixed thread one agent would seem to lose another's prefix.
	if lost < leastLost || float64(lost) < leastLostShare*float64(last.context) || s.isMixed() {
		return 0
	}
	if s.context() < last.context && s.reason() == NoReason { // the compaction of a short conversation
		return 0
	}
	return lost
}

// reason says why a prefix was lost. One that had expired would have been lost whatever else changed.
func (s *step) reason() string {
	last := s.conversation
	switch recorded := s.cacheMiss(); {
	case s.at-last.at > last.lifetime.Milliseconds():
		return AfterBreak
	case recorded == "model_changed" || model.Bare(s.model) != model.Bare(last.model):
		return AfterSwitch
	case recorded != "":
		return recorded
	}
	return NoReason
}

func (p *period) findRebuild(s *step) {
	lost, last := s.lost(), s.conversation
	// warm is the request with so many of the lost tokens read instead.
	warm := func(tokens int64) entry { return s.reading(s.tokens[cacheRead]+tokens, s.written()-tokens) }
	if s.tokens[cacheWrite5m] > 0 && p.advises {
		// With the longer-lived cache every write has the higher price.
		option, longer := LongerAgentCache, *s.entry
		if s.isSession() {
			option = LongerCache
		}
		if lost > 0 && s.reason() == AfterBreak && s.at-last.at <= time.Hour.Milliseconds() {
			longer = warm(lost)
		}
		longer.tokens[cacheWrite1h], longer.tokens[cacheWrite5m] = longer.tokens[cacheWrite1h]+longer.tokens[cacheWrite5m], 0
		p.rebuilds.save(Option{Key: option}, s.lessAs(longer))
	}
	if lost == 0 {
		return
	}
	reason := s.reason()
	p.rebuilds.add(s, reason, s.lessAs(warm(lost)))
	p.rebuilds.tokens = max(p.rebuilds.tokens, lost)

	// A new conversation writes what was lost of the opening context too, and has to read files again.
	avoidable := lost - max(min(last.opening, LongContextTokens)-s.tokens[cacheRead], 0) - rereadTokens
	switch {
	case reason == NoReason:
	case reason != AfterBreak && reason != AfterSwitch:
		p.rebuilds.save(Option{Key: reason}, s.lessAs(warm(lost)))
	case avoidable > 0 && s.agent == "": // only the user's own conversation can be cleared
		p.rebuilds.save(Option{Key: reason}, s.lessAs(warm(avoidable)))
	}
}
