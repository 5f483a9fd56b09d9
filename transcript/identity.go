package transcript

import (
	"cmp"
	"math/bits"
	"slices"
	"time"
)

// A message's id is normally all that it takes to know the copies of a reply. But
// some gateways give every reply the same id. Such a reply is known by the first
// row that the client wrote for it, which is the same in every copy.

// blockGap is longer than the pause between two rows of one reply, unless the
// rows themselves show that they belong together.
const blockGap = 30 * time.Second

// A run is the rows of one reply that follow each other in a thread.
type run struct {
	id      string  // the message's
	shared  bool    // whether other replies have that id too
	request Request // of the latest row
	// The first row's mark and the latest row's ids are kept in buffers that are used again.
	mark, uuid, requestID []byte
	finished              bool
}

// identify gives a request its ID, and makes its record the run's latest. If the
// id proves to be shared, it corrects the reply before it in the batch.
func (run *run) identify(r *record, request *Request, batch *Batch) {
	id := cmp.Or(r.id, r.requestID, r.uuid)
	sameID := id == run.id
	if sameID && !run.endsBefore(r, request) {
		request.ID = run.request.ID
	} else {
		if !sameID {
			run.id, run.shared = keep(id, ""), r.requestID == "" && r.id != "" && r.uuid != "" && !looksRandom(id)
		} else if !run.shared {
			run.shared = true
			batch.Requests = slices.DeleteFunc(batch.Requests, func(other Request) bool { return other.ID == id })
			run.request.ID = run.fullID()
			batch.add(run.request)
		}
		run.mark = append(run.mark[:0], r.uuid...)
		if r.uuid == "" {
			run.mark = append(append(run.mark, request.Session...), r.timestamp...)
		}
		request.ID = run.fullID()
	}
	run.request, run.finished = *request, r.finished
	run.uuid, run.requestID = append(run.uuid[:0], r.uuid...), append(run.requestID[:0], r.requestID...)
}

func (run *run) fullID() string {
	if run.shared && run.id != "" {
		return run.id + "@" + string(run.mark)
	}
	return run.id
}

// endsBefore reports whether a record with the run's id is another reply all the same.
func (run *run) endsBefore(r *record, next *Request) bool {
	prompt := func(r *Request) int64 { return r.Input + r.CacheWrite5m + r.CacheWrite1h + r.CacheRead }
	gap := next.At.Sub(run.request.At)
	switch {
	case gap <= 0, r.requestID != "" && r.requestID == string(run.requestID), r.uuid != "" && r.uuid == string(run.uuid):
		return false
	case r.firstBlock:
		return true
	case r.parent != "" && r.parent == string(run.uuid):
		return run.finished && gap >= blockGap
	case prompt(next) != prompt(&run.request) && prompt(next) > 0 && prompt(&run.request) > 0:
		return true
	}
	return gap >= blockGap && (run.finished || r.requestID == "" && !looksRandom(run.id))
}

// looksRandom reports whether an id has a long and varied stretch of letters and
// digits, as ids that are made to be unique have.
func looksRandom(id string) bool {
	const minLength, minVariety = 12, 7
	var length int
	var seen uint64 // the digits are the lowest ten bits, and the letters follow
	for _, c := range []byte(id) {
		switch lower := c | 0x20; {
		case c >= '0' && c <= '9':
			length, seen = length+1, seen|1<<(c-'0')
		case lower >= 'a' && lower <= 'z':
			length, seen = length+1, seen|1<<(10+lower-'a')
		default:
			length, seen = 0, 0
		}
		if length >= minLength && bits.OnesCount64(seen) >= minVariety {
			return true
		}
	}
	return false
}
