package notify

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/glidepath/glidepath/usage"
	"github.com/glidepath/glidepath/usage/pace"
)

// An event is what alerts.command reads on stdin. docs/setup.md lists the keys.
type event struct {
	Version int       `json:"version"`
	Name    string    `json:"event"`
	At      time.Time `json:"at"`
	Machine string    `json:"machine"`
	Title   string    `json:"title"`
	Message string    `json:"message"`

	Limit    usage.Key `json:"limit,omitempty"`
	Used     *float64  `json:"used,omitempty"`
	ResetsAt time.Time `json:"resets_at,omitzero"`
	Agents   int       `json:"agents,omitempty"`
	Until    time.Time `json:"until,omitzero"`
	Job      string    `json:"job,omitempty"`
	Reason   string    `json:"reason,omitempty"`
	Resume   string    `json:"resume,omitempty"`
}

// news is what has changed since the last alert.
type news struct {
	snap        usage.Snapshot
	reset       []usage.Key
	turned      []usage.Limit
	wait        wait
	waitChanged bool
}

// events returns one event for each piece of news, in the order of cause and effect.
func (n news) events() (events []event) {
	add := func(e event, part news) {
		part.snap, part.wait = n.snap, n.wait
		e.Title, e.Message = part.summary()
		events = append(events, e)
	}
	for _, key := range n.reset {
		add(event{Name: "reset", Limit: key}, news{reset: []usage.Key{key}})
	}
	for _, l := range n.turned {
		add(event{Name: l.Zone.String(), Limit: l.Key, Used: &l.Used, ResetsAt: l.ResetsAt.UTC()}, news{turned: []usage.Limit{l}})
	}
	switch waiting := n.snap.Waiting; {
	case n.waitChanged && waiting.Agents > 0:
		add(event{Name: "waiting_began", Agents: waiting.Agents, Until: waiting.Until.UTC(), Reason: n.wait.last.Reason}, news{waitChanged: true})
	case n.waitChanged:
		add(event{Name: "waiting_ended"}, news{waitChanged: true})
	}
	return events
}

// summary puts all the news into one notification. Without news, the title is empty.
func (n news) summary() (title, body string) {
	var rows []string
	began := n.waitChanged && n.snap.Waiting.Agents > 0
	if began {
		rows = append(rows, n.snap.Waiting.Sentence(n.snap.Now))
	}
	if len(n.turned) > 0 {
		worst := slices.MaxFunc(n.turned, func(a, b usage.Limit) int { return cmp.Compare(a.Zone, b.Zone) })
		rows = append(rows, strings.ToUpper(worst.Zone.String())+": "+worst.Key.Name()+" "+worst.Outlook())
	}
	for _, key := range n.reset {
		rows = append(rows, "The "+key.Name()+" has reset")
	}
	if n.waitChanged && !began {
		rows = append(rows, "No work is waiting any more")
	}
	if rows == nil {
		return "", ""
	}
	for _, l := range n.turned {
		rows = append(rows, l.String())
	}
	switch binding, _ := n.snap.Binding(); {
	case began:
		rows = append(rows, n.wait.advice(n.snap))
	case n.turned == nil && binding.Zone >= pace.Orange:
		rows = append(rows, "Still "+binding.Zone.String()+": "+binding.String())
	case len(rows) == 1 && n.reset == nil:
		rows = append(rows, "It has gone on, or its session has ended. `glidepath jobs` lists what is unfinished.")
	}
	return rows[0], cmp.Or(strings.Join(rows[1:], "\n"), "There is budget again.")
}
