package ledger

import "sort"

// A report goes over the last weeks several times, to learn the rate and then to
// share by it. So the requests that were read are kept, up to a bound.
const (
	chunkSize = 2048 // entries
	maxChunks = 48   // about 10 MB
)

// A cache holds all the requests of the pages from first up to but not including end.
type cache struct {
	first, end int64
	chunks     [][]entry
	full       bool // whether something did not fit, after which nothing more is tried
}

// entries calls each for the requests of all machines in a range of pages, once
// each and oldest first.
func (d *db) entries(first, last int64, each func(*entry)) {
	c := &d.cache
	if c.first == c.end {
		c.first, c.end = first, first
	}
	if last < c.first || first > c.end {
		d.merged(first, last, each)
		return
	}
	cached := c.chunks
	if first < c.first {
		if chunks, whole := d.collect(first, c.first-1, each); whole {
			c.first, c.chunks = first, append(chunks, c.chunks...)
		}
	}
	for _, chunk := range cached {
		i := sort.Search(len(chunk), func(i int) bool { return chunk[i].page() >= first })
		for end := (last + 1) * pageSpan; i < len(chunk) && chunk[i].at < end; i++ {
			each(&chunk[i])
		}
	}
	if last >= c.end {
		if chunks, whole := d.collect(c.end, last, each); whole {
			c.end, c.chunks = last+1, append(c.chunks, chunks...)
		}
	}
}

// collect is merged, and also returns the requests if the cache has room for them all.
func (d *db) collect(first, last int64, each func(*entry)) (chunks [][]entry, whole bool) {
	room := maxChunks - len(d.cache.chunks)
	whole = !d.cache.full
	d.merged(first, last, func(e *entry) {
		each(e)
		if whole && (chunks == nil || len(chunks[len(chunks)-1]) == chunkSize) {
			if len(chunks) == room {
				chunks, whole, d.cache.full = nil, false, true
				return
			}
			chunks = append(chunks, make([]entry, 0, chunkSize))
		}
		if whole {
			chunks[len(chunks)-1] = append(chunks[len(chunks)-1], *e)
		}
	})
	return chunks, whole
}
