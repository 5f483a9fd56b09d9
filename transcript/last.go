package transcript

import (
	"bytes"
	"io"
	"strings"
	"time"
)

const (
	// maxTail is how far back LastReply looks, in bytes.
	maxTail = 64 << 20
	// blockSize is how much it reads at a time.
	blockSize = 32 << 10
)

// Reply is the last thing that the model said in a session's main thread.
type Reply struct {
	// Tokens is the context fill: input, cache write and cache read. 0 is unknown.
	Tokens int64
	Model  string
	At     time.Time
}

// LastReply reads a transcript backwards, at most 64 MB of it, and returns the
// zero Reply if that holds none. After a compaction Tokens is 0 until the next
// reply, and At is the time of the compaction.
func LastReply(path string) (Reply, error) {
	file, size, err := open(path)
	if err != nil {
		return Reply{}, err
	}
	defer file.Close()
	return lastReply(file, size)
}

func lastReply(file io.ReaderAt, size int64) (reply Reply, err error) {
	compacted := false
	err = backwards(file, size, func(row []byte) bool {
		r := parse(row)
		switch {
		case r.sidechain:
		case r.kind == "system" && r.subtype == "compact_boundary" && !compacted:
			compacted, reply.At = true, r.at()
		case r.isReply() && r.usage.prompt() > 0: // a compaction appends old replies again, zeroed
			reply.Model = strings.Clone(r.model)
			if !compacted {
				reply.Tokens, reply.At = r.usage.context(), r.at()
			}
			return false
		}
		return true
	})
	return reply, err
}

// backwards calls yield with each row that is not ruled out, last first, until
// it returns false. It holds one block, and a longer row only if that is wanted.
func backwards(file io.ReaderAt, size int64, yield func(row []byte) bool) error {
	floor := max(size-maxTail, 0)
	buffer := make([]byte, min(size, blockSize+headSize))
	end := size // of the row whose start is sought
	for top := size; top > floor; {
		// A block reaches into the one after it, to hold the head of its last row.
		base := max(top-blockSize, floor)
		block := buffer[:min(top+headSize, size)-base]
		if _, err := file.ReadAt(block, base); err != nil {
			return err
		}
		for rest := block[:top-base]; ; {
			newline := lastNewline(rest)
			if newline < 0 && base > 0 {
				break
			}
			start := base + int64(newline) + 1
			if row := block[newline+1 : min(end-base, int64(len(block)))]; !ruledOut(row) {
				if int64(len(row)) < end-start {
					row = make([]byte, end-start)
					if _, err := file.ReadAt(row, start); err != nil {
						return err
					}
				}
				if !yield(row) {
					return nil
				}
			}
			if newline < 0 {
				break
			}
			rest, end = rest[:newline], start-1
		}
		top = base
	}
	return nil
}

func lastNewline(block []byte) int {
	// Only the forward search is vectorised, and most blocks of a long row have none.
	if bytes.IndexByte(block, '\n') < 0 {
		return -1
	}
	return bytes.LastIndexByte(block, '\n')
}
