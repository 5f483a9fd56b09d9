package transcript

import (
	"bufio"
	"errors"
	"hash/fnv"
	"io"
	"iter"
	"runtime"
	"sync/atomic"
	"time"
)

const (
	maxReaders      = 4 // more would only wait for whoever stores the requests
	readSize        = 128 << 10
	batchSize       = 128     // requests
	backlog         = 512     // batches, so that the readers go on while the taker commits
	bytesPerRequest = 8 << 10 // a guess at the least
	checkSize       = 1024    // bytes
)

// Cursor is a place in a transcript, to go on from later.
type Cursor struct {
	Offset int64
	// Check is a hash of the bytes before Offset. A file that no longer has them
	// was cut or replaced, and is read again from its beginning.
	Check   uint32
	Project string
}

// Batch is the next requests of one file.
type Batch struct {
	File     int // an index into the files given to Scan
	Requests []Request
	Cursor   Cursor // after these requests
	// StartedBy maps the AgentID of these requests to the tool call or the
	// workflow run that started the agent, where the transcript says.
	StartedBy map[string]string
	// Calls maps the tool calls that start agents to the ID of the request that
	// made them. The agents that one request started are one fan-out.
	Calls map[string]string
	// Used says when these requests last used each MCP server and skill. Its
	// keys are like "mcp:linear" and "skill:deploy".
	Used map[string]time.Time
	// Last marks a file's last batch. Err says if that is because it could not be read.
	Last bool
	Err  error
}

// Scan reads files from their cursors on, several at once and in bounded memory.
// The batches of one file come in order. Damaged rows and rows over 64 MB are
// skipped, and the cursor stays before a row that is still being written.
func Scan(files []File) iter.Seq[Batch] {
	return func(yield func(Batch) bool) {
		var (
			batches = make(chan Batch, backlog)
			stopped atomic.Bool
		)
		send := func(batch Batch) bool {
			batches <- batch
			runtime.Gosched() // with every core reading, the taker would wait for a time slice to end
			return !stopped.Load()
		}
		go func() {
			defer close(batches)
			share(len(files), func(tasks iter.Seq[int]) {
				rows := bufio.NewReaderSize(nil, readSize)
				for i := range tasks {
					if stopped.Load() {
						return
					}
					batch := Batch{File: i, Cursor: files[i].Cursor}
					batch.Err = scanFile(files[i], rows, &batch, send)
					batch.Last = true
					send(batch)
				}
			})
		}()
		for batch := range batches {
			if !stopped.Load() && !yield(batch) {
				stopped.Store(true)
			}
		}
	}
}

// scanFile sends every full batch, and leaves the rest in batch.
func scanFile(f File, rows *bufio.Reader, batch *Batch, send func(Batch) bool) error {
	file, size, err := open(f.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	cursor := &batch.Cursor
	if cursor.Offset > size || cursor.Check != check(file, cursor.Offset) {
		*cursor = Cursor{}
	}
	defer func() { cursor.Check = check(file, cursor.Offset) }()
	rows.Reset(io.NewSectionReader(file, cursor.Offset, size-cursor.Offset))
	batch.Requests = make([]Request, 0, min((size-cursor.Offset)/bytesPerRequest, batchSize))
	replies := reader{origin: originOf(f), batch: batch}
	if err := replies.recall(file, cursor.Offset); err != nil {
		return err
	}
	for {
		row, length, err := nextRow(rows)
		if cursor.Project == "" || mayHoldRequest(row) {
			r := parse(row)
			if cursor.Project == "" {
				cursor.Project = keep(r.cwd, "")
			}
			if r.isReply() {
				replies.read(&r)
			}
		}
		// A last row without its newline may be whole, so it was parsed. It is read
		// again next time, which only gives another copy.
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		cursor.Offset += length
		if len(batch.Requests) >= batchSize {
			cursor.Check = check(file, cursor.Offset)
			if !send(*batch) {
				return nil
			}
			batch.Requests, batch.StartedBy, batch.Calls, batch.Used = make([]Request, 0, batchSize), nil, nil, nil
		}
	}
}

// mayHoldRequest reports whether the start of a row leaves that possible.
func mayHoldRequest(row []byte) bool {
	kind := kindOf(row)
	return kind == "" || kind == "assistant" || kind == "progress"
}

// nextRow returns a row and its length. One that is longer than the buffer is
// nil if it holds no request or is too long, and then takes no memory.
func nextRow(rows *bufio.Reader) (row []byte, length int64, err error) {
	part, err := rows.ReadSlice('\n')
	if !errors.Is(err, bufio.ErrBufferFull) {
		return part, int64(len(part)), err
	}
	for wanted := mayHoldRequest(part); ; part, err = rows.ReadSlice('\n') {
		length += int64(len(part))
		wanted = wanted && length <= maxRow
		if wanted {
			row = append(row, part...)
		} else {
			row = nil
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return row, length, err
		}
	}
}

// check hashes the bytes before offset. If they cannot be read it will not match later.
func check(file io.ReaderAt, offset int64) uint32 {
	if offset <= 0 {
		return 0
	}
	tail := make([]byte, min(offset, checkSize))
	n, _ := file.ReadAt(tail, offset-int64(len(tail)))
	hash := fnv.New32a()
	hash.Write(tail[:n])
	return hash.Sum32()
}
