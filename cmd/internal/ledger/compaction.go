package ledger

// LongContextTokens is the context beyond which reading counts as LongContext.
const LongContextTokens = 100_000

// These are tokens. The summary and the kept messages are as measured on real
// conversations. What the model then has to read again is assumed.
const (
	// compactBuffer is how far below autoCompactWindow the client compacts.
	compactBuffer = 33_000
	summaryTokens = 6000
	keptTokens    = 12_000
	rereadTokens  = 20_000
)

const windowCount = 8

// compactWindows returns the values of autoCompactWindow that are tried. The client takes none under 100,000.
func compactWindows() [windowCount]int64 {
	return [...]int64{100_000, 150_000, 200_000, 250_000, 300_000, 400_000, 500_000, 700_000}
}

func (p *period) findLong(s *step) {
	if beyond := s.tokens[cacheRead] - LongContextTokens; beyond > 0 {
		p.long.add(s, "", s.amount(s.read(beyond)))
		p.long.tokens = max(p.long.tokens, s.context())
	}
}

// replay plays a request under each of compactWindows. If long is not nil, it gets
// what each would have saved on the request, less the cost of a compaction before it.
//
// Once a reply's context has reached the window less the buffer, a side request
// reads it all and writes the summary. The conversation then goes on from its opening
// context, the summary, the kept messages and what is read again, and grows as it
// really did. Where it really got shorter, the replay is at most that short.
func (s *step) replay(long *finding) {
	c := s.conversation
	if c.context == 0 || s.isMixed() {
		return
	}
	context := s.context()
	// A first request that is longer holds an inherited conversation, which a compaction drops.
	prefix := min(c.opening, LongContextTokens)
	for i, window := range compactWindows() {
		before := c.context - c.shorter[i]
		compacts := before >= window-compactBuffer && !s.followsCompaction()
		if !compacts && c.shorter[i] == 0 {
			continue
		}
		read := max(s.tokens[cacheRead]-c.shorter[i], min(s.tokens[cacheRead], prefix))
		var side entry
		if compacts {
			side = s.reading(min(read, before), max(before-read, 0))
			side.tokens[output], side.searches = summaryTokens, 0
			c.shorter[i], read = max(c.context-(prefix+summaryTokens+keptTokens+rereadTokens), 0), prefix
		}
		c.shorter[i] = max(c.shorter[i]-max(c.context-context, 0), 0)
		if long == nil {
			continue
		}
		length := context - c.shorter[i]
		replayed := s.reading(min(read, length), max(length-read, 0))
		if s.followsCompaction() { // which wrote only its own summary
			replayed = s.reading(min(s.tokens[cacheRead], length), max(length-s.tokens[cacheRead], 0))
		}
		dollars := s.price.of(&replayed)
		if compacts {
			dollars.Add(s.price.of(&side))
		}
		long.save(Option{Tokens: window}, s.less(s.family, dollars))
	}
}

// followsCompaction reports whether the conversation was compacted, or cut back as far, before the request.
func (s *step) followsCompaction() bool { return 2*s.context() < s.conversation.context }
