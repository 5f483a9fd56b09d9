package transcript

import (
	"cmp"
	"slices"
)

// usage is a reply's usage record, or one of its iterations.
type usage struct {
	input, written, written1h, read, output, searches int64
	kind, model, speed, geo                           string
	iterationsJSON                                    string
}

func (u *usage) readFrom(w *walker) {
	*u = usage{}
	for key, more := w.firstKey(); more; key, more = w.nextKey() {
		switch key {
		case "input_tokens":
			u.input = w.count()
		case "cache_creation_input_tokens":
			u.written = w.count()
		case "cache_read_input_tokens":
			u.read = w.count()
		case "output_tokens":
			u.output = w.count()
		case "cache_creation":
			u.written1h = readCount(w, "ephemeral_1h_input_tokens")
		case "server_tool_use": // of the server's tools, only a search has a price of its own
			u.searches = readCount(w, "web_search_requests")
		case "type":
			u.kind = w.text()
		case "model":
			u.model = w.text()
		case "speed":
			u.speed = w.text()
		case "inference_geo":
			u.geo = w.text()
		case "iterations":
			u.iterationsJSON = w.value()
		default:
			w.value()
		}
	}
}

// readCount returns one member of the next object.
func readCount(w *walker, member string) (count int64) {
	for key, more := w.firstKey(); more; key, more = w.nextKey() {
		if key == member {
			count = w.count()
		} else {
			w.value()
		}
	}
	return count
}

func (u *usage) prompt() int64 { return u.input + u.written + u.read }

// iterations returns the calls to models that the server made for one reply.
func (u *usage) iterations() (all []usage) {
	w := walker{json: u.iterationsJSON}
	w.array(func() {
		all = append(all, usage{})
		all[len(all)-1].readFrom(&w)
	})
	return all
}

// context returns the tokens that a reply saw. Where it took several iterations,
// the top level is their sum.
func (u *usage) context() int64 {
	tokens := u.prompt()
	for _, iteration := range u.iterations() {
		if (iteration.kind == "message" || iteration.kind == "fallback_message") && iteration.prompt() > 0 {
			tokens = iteration.prompt()
		}
	}
	return tokens
}

// charges returns all that a usage record charges for: the reply itself, and the
// iterations that its top level leaves out.
func (u *usage) charges() (reply usage, extras []usage) {
	reply = *u
	iterations := u.iterations()
	answer := "message"
	if slices.ContainsFunc(iterations, func(i usage) bool { return i.kind == "fallback_message" }) {
		answer = "fallback_message" // the first model declined, and another answered
	}
	// A compaction appends old replies again with a top level of zero.
	zeroed := u.prompt()+u.output == 0
	for _, i := range iterations {
		switch kind := cmp.Or(i.kind, "message"); {
		case kind == answer && zeroed:
			reply.input += i.input
			reply.written += i.written
			reply.written1h += i.written1h
			reply.read += i.read
			reply.output += i.output
		case kind == answer:
		case kind == "message" && i.output == 0: // declined before any output, which is mostly free
		case i.prompt()+i.output > 0:
			i.geo = cmp.Or(i.geo, u.geo)
			if i.model == "" {
				i.speed = cmp.Or(i.speed, u.speed)
			}
			extras = append(extras, i)
		}
	}
	return reply, extras
}
