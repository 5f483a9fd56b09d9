package quota

import (
	"math"
	"slices"

	"github.com/glidepath/glidepath/internal/claudecode"
	"github.com/glidepath/glidepath/internal/session"
	"github.com/glidepath/glidepath/internal/text"
	"github.com/glidepath/glidepath/transcript"
)

// Context is how full a session's context window is. A nil field is unknown.
type Context struct {
	Tokens  *int64
	Percent *float64
}

// String gives context fill as "31%, 124k tokens", or as much of that as is known.
func (c Context) String() string {
	switch {
	case c.Tokens == nil && c.Percent == nil:
		return "unknown"
	case c.Tokens == nil:
		return text.Percent(*c.Percent)
	case c.Percent == nil:
		return text.Tokens(*c.Tokens) + " tokens"
	}
	return text.Percent(*c.Percent) + ", " + text.Tokens(*c.Tokens) + " tokens"
}

// contextOf prefers the payload's own figures, so that glidepath and the client
// never disagree on screen.
func contextOf(s session.Record, p *claudecode.Status, lastReply func() transcript.Reply) Context {
	var c Context
	if p != nil {
		c = Context{p.Tokens, p.Percent}
	}
	// In mid-stream the client can say 0% of a context that is not empty.
	if c.Percent != nil && *c.Percent == 0 && (c.Tokens == nil || s.Window >= 1) {
		c.Percent = nil
	}
	if c.Tokens == nil && c.Percent == nil {
		c.Tokens = new(lastReply().Tokens)
	}
	switch {
	case c.Tokens != nil && *c.Tokens == 0, c.Percent != nil && (*c.Percent < 0 || *c.Percent > 1000):
		return Context{}
	case c.Percent == nil && s.Window >= 1:
		c.Percent = new(math.Round(100 * float64(*c.Tokens) / s.Window))
	}
	return c
}

// impliedWindow returns the roundest window in which the payload's tokens come
// to its percentage.
func impliedWindow(s session.Record, p *claudecode.Status) (window, size float64) {
	size = s.Size
	if p.WindowSize != nil {
		size = *p.WindowSize
	}
	window = size
	if size == s.Size {
		window = s.Window
	}
	if p.Tokens == nil || p.Percent == nil || *p.Tokens == 0 || *p.Percent < 1 || *p.Percent >= 100 {
		return window, size
	}
	tokens := float64(*p.Tokens)
	fits := func(window float64) bool { return math.Round(100*tokens/window) == math.Round(*p.Percent) }
	exact := 100 * tokens / *p.Percent
	candidates := []float64{window, size}
	for _, step := range [...]float64{100_000, 50_000, 10_000} {
		candidates = append(candidates, math.Round(exact/step)*step)
	}
	if i := slices.IndexFunc(candidates, fits); i >= 0 {
		return candidates[i], size
	}
	return math.Round(exact), size
}
