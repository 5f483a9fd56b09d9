package jobs

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/glidepath/glidepath/cmd/internal/gate/job"
	gatestore "github.com/glidepath/glidepath/cmd/internal/gate/store"
	"github.com/glidepath/glidepath/cmd/internal/view/page"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/internal/text"
)

// PrintJSON writes the whole list for programs, with one item a row. docs/jobs.md lists the keys.
func PrintJSON(env host.Env, items []job.Item) error { return writeJSON(env, items, "") }

// PrintOneJSON writes a list of one item, with the model's last words.
func PrintOneJSON(env host.Env, item job.Item) (err error) {
	var record gatestore.JobRecord
	if !item.IsSession {
		if record, err = gatestore.ReadJob(env, item.ID); err != nil {
			return err
		}
	}
	return writeJSON(env, []job.Item{item}, record.LastWords)
}

// writeJSON does without encoding/json's encoder, which took as long for a thousand jobs as all else together.
func writeJSON(env host.Env, items []job.Item, lastWords string) error {
	const flushAt = 32 << 10 // bytes
	out, d := text.JSONWriter(env.Out), document(fmt.Appendf(nil, `{"version": %d, "jobs": [`, page.JSONVersion))
	for i, item := range items {
		if i > 0 {
			d = append(d, ',')
		}
		if d.item(item, lastWords); len(d) >= flushAt {
			if _, err := out.Write(d); err != nil {
				return err
			}
			d = d[:0]
		}
	}
	_, err := out.Write(append(d, "\n]}\n"...))
	return err
}

// A document is JSON that is being written. What does not apply, or is unknown, is null.
type document []byte

func (d *document) item(item job.Item, lastWords string) {
	kind, worked, resume := "job", strconv.Itoa(int(item.Worked.Round(time.Second).Seconds())), ""
	if item.IsSession {
		kind, worked = "session", "null"
	}
	if !item.IsLive() {
		resume = item.GoOn()
	}
	*d = append(*d, "\n  {"...)
	d.text("id", item.ID)
	d.text("kind", kind)
	d.text("state", string(item.State))
	d.text("reason", item.Reason)
	d.raw("unfinished", strconv.FormatBool(item.Unfinished))
	d.text("folder", item.Dir)
	d.text("session", item.Session)
	d.time("started_at", item.StartedAt)
	d.time("ended_at", item.EndedAt)
	d.time("waits_until", item.Until)
	d.raw("worked_seconds", worked)
	d.raw("waited_seconds", strconv.Itoa(int(item.Waited.Round(time.Second).Seconds())))
	if len(item.Points) == 0 {
		d.raw("points", "null")
	} else {
		d.raw("points", "{")
		for _, key := range slices.Sorted(maps.Keys(item.Points)) {
			d.raw(string(key), strconv.FormatFloat(math.Round(item.Points[key]*100)/100, 'f', -1, 64))
		}
		*d = append(*d, '}')
	}
	d.raw("points_estimated", strconv.FormatBool(item.Estimated))
	d.raw("spare", strconv.FormatBool(item.Spare))
	d.text("resume", resume)
	if lastWords != "" {
		d.text("last_words", lastWords)
	}
	*d = append(*d, '}')
}

// raw adds a member whose value is JSON already.
func (d *document) raw(key, value string) {
	if (*d)[len(*d)-1] != '{' {
		*d = append(*d, ", "...)
	}
	d.quote(key)
	*d = append(append(*d, ": "...), value...)
}

func (d *document) text(key, value string) {
	if value == "" {
		d.raw(key, "null")
		return
	}
	d.raw(key, "")
	d.quote(value)
}

func (d *document) time(key string, t time.Time) {
	if t.IsZero() {
		d.raw(key, "null")
		return
	}
	d.raw(key, `"`)
	*d = append(t.UTC().AppendFormat(*d, time.RFC3339), '"')
}

func (d *document) quote(s string) {
	if strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }) {
		quoted, _ := json.Marshal(s) // a string always marshals
		*d = append(*d, quoted...)
		return
	}
	*d = append(append(append(*d, '"'), s...), '"')
}
