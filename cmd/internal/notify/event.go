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
	waitChanged bool
}

// events returns one event for each piece of news, in the order of cause and effect.
func (n news) events() (events []event) {
	add := func(e event, part news) {
		part.snap = n.snap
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
		add(event{Name: "waiting_began", Agents: waiting.Agents, Until: waiting.Until.UTC()}, news{waitChanged: true})
	case n.waitChanged:
		add(event{Name: "waiting_ended"}, news{waitChanged: true})
	}
	return events
}

// summary puts all the news into one notification. Without news, the title is empty.
func (n news) summary() (title, body string) {
	var lines []string
	began := n.waitChanged && n.snap.Waiting.Agents > 0
	if began {
		lines = append(lines, n.snap.Waiting.Sentence(n.snap.Now))
	}
	if len(n.turned) > 0 {
		worst := slices.MaxFunc(n.turned, func(a, b usage.Limit) int { return cmp.Compare(a.Zone, b.Zone) })
		lines = append(lines, strings.ToUpper(worst.Zone.String())+": "+worst.Key.Name()+" "+worst.Outlook())
	}
	for _, key := range n.reset {
		lines = append(lines, "The "+key.Name()+" has reset")
	}
	if n.waitChanged && !began {
		lines = append(lines, "No work is waiting any more")
	}
	if lines == nil {
		return "", ""
	}
	for _, l := range n.turned {
		lines = append(lines, l.String())
	}
	switch binding, _ := n.snap.Binding(); {
	case began:
		lines = append(lines, "The work then goes on by itself. To let it go now, type "+usage.GoCommand+" in Claude Code.")
	case n.turned == nil && binding.Zone >= pace.Orange:
		lines = append(lines, "Still "+binding.Zone.String()+": "+binding.String())
	case len(lines) == 1 && n.reset == nil:
		lines = append(lines, "It has gone on, or its session has ended.")
	}
	return lines[0], cmp.Or(strings.Join(lines[1:], "\n"), "There is budget again.")
}
